#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>
#include <utility>

#include <orrery/ecs/detail/keyed_records.hpp>
#include <orrery/ecs/error.hpp>

#include "jobs/job_scope.hpp"

namespace orrery::detail {
namespace {

// Which lane gets the records is up to the threads, and their number varies from tick to tick. So
// each lane keeps room for all of them and more, up to a size past which that would be wasteful.
template <class T>
void keep_room(FlatTable<T>& items, std::size_t total) {
  constexpr std::size_t least = (std::size_t{8} << 10) / sizeof(T);
  constexpr std::size_t most = (std::size_t{256} << 10) / sizeof(T);
  if (items.capacity() < std::min(2 * total, most)) {
    items.reserve(std::clamp(4 * total, least, most));
  }
}

using Record = KeyedRecords::Record;

constexpr auto earlier = [](const Record& a, const Record& b) {
  return std::tie(a.key, a.origin, a.place) < std::tie(b.key, b.origin, b.place);
};

// Keys are mostly entities' ids in no order, on which a comparison guesses wrong every other time.
// So this is a radix sort, over only those bytes in which the keys differ.
void sort_by_key(FlatTable<Record>& records, FlatTable<Record>& spare) {
  std::uint64_t differing = 0;
  for (const Record& record : records) {
    differing |= record.key ^ records[0].key;
  }
  spare.clear();
  spare.extend(records.size());
  for (unsigned shift = 0; shift < 64; shift += 8) {
    if ((differing >> shift & 0xffU) == 0) {
      continue;
    }
    std::array<std::size_t, 256> places{};
    for (const Record& record : records) {
      ++places[record.key >> shift & 0xffU];
    }
    std::exclusive_scan(places.begin(), places.end(), places.begin(), std::size_t{0});
    for (const Record& record : records) {
      spare[places[record.key >> shift & 0xffU]++] = record;
    }
    records.swap(spare);
  }
}

void sort_records(FlatTable<Record>& records, FlatTable<Record>& spare) {
  constexpr std::size_t few = 128;
  if (records.size() <= few) {
    std::ranges::sort(records, earlier);
    return;
  }
  sort_by_key(records, spare);
  for (Record* first = records.begin(); first != records.end();) {
    Record* last = std::find_if(first, records.end(),
                                [&](const Record& record) { return record.key != first->key; });
    if (!std::is_sorted(first, last, earlier)) {
      std::sort(first, last, earlier);
    }
    first = last;
  }
}

}  // namespace

std::byte* KeyedRecords::append(const Turn& turn, std::size_t size) {
  if (JobScope::inside() && !turn.of_job) {
    throw Error(
        "a job must record through `.in(job)`, and take `const Job& job` as its last parameter");
  }
  if (!turn.keyed) {
    throw Error(
        "code that works on spans must give what it records a sort key: call "
        "keyed(entity.id()) first");
  }
  if (turn.lane >= lanes_.size()) {
    throw Error("a command buffer needs as many lanes as the pool has threads");
  }
  Lane& own = lanes_[turn.lane];
  const std::size_t offset = own.bytes.size();
  std::byte* bytes = own.bytes.extend(size);
  own.records.push_back(
      {turn.key, turn.origin, (std::uint64_t{turn.lane} << offset_bits) | offset});
  return bytes;
}

std::span<const KeyedRecords::Record> KeyedRecords::sorted() {
  if (merged_.size() == size()) {
    return merged_;
  }
  merged_.clear();
  merged_.reserve(size());
  if (!merge_lanes()) {
    merged_.clear();
    for (const Lane& lane : lanes_) {
      merged_.append(lane.records);
    }
    sort_records(merged_, spare_);
  }
  return merged_;
}

// Each thread takes its rows in order, and entities that were made together lie in order of id.
bool KeyedRecords::merge_lanes() {
  using Records = std::span<const Record>;
  const auto starts_earlier = [](Records a, Records b) {
    return !a.empty() && (b.empty() || earlier(a.front(), b.front()));
  };
  const auto earliest = [&]() -> Records& {
    return std::ranges::min_element(lanes_, starts_earlier, &Lane::unmerged)->unmerged;
  };
  for (Lane& lane : lanes_) {
    lane.unmerged = lane.records;
    if (!std::ranges::is_sorted(lane.unmerged, earlier)) {
      return false;
    }
  }
  const std::size_t total = size();
  for (std::size_t lanes_seen = 0; merged_.size() < total; lanes_seen += lanes_.size()) {
    if (lanes_seen > total) {
      return false;
    }
    Records& first = earliest();
    const Records own = std::exchange(first, {});
    const Records rival = earliest();
    const auto end = std::ranges::find_if(
        own, [&](const Record& record) { return starts_earlier(rival, {&record, 1}); });
    merged_.append({own.begin(), end});
    first = {end, own.end()};
  }
  return true;
}

std::size_t KeyedRecords::size() const {
  return std::transform_reduce(lanes_.begin(), lanes_.end(), std::size_t{0}, std::plus{},
                               [](const Lane& lane) { return lane.records.size(); });
}

void KeyedRecords::clear() {
  const std::size_t records = size();
  std::size_t bytes = 0;
  for (const Lane& lane : lanes_) {
    bytes += lane.bytes.size();
  }
  for (Lane& lane : lanes_) {
    lane.records.clear();
    lane.bytes.clear();
    keep_room(lane.records, records);
    keep_room(lane.bytes, bytes);
  }
  merged_.clear();
  spare_.clear();
  keep_room(merged_, records);
  keep_room(spare_, records);
}

}  // namespace orrery::detail
