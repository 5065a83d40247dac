#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>

#include <orrery/ecs/detail/keyed_records.hpp>
#include <orrery/ecs/error.hpp>

#include "jobs/job_scope.hpp"

namespace orrery::detail {
namespace {

// Which lane gets the records is up to the threads, and their number varies from tick to tick. So
// each lane keeps room for all of them and more, up to a size past which that would be wasteful.
template <class T>
void keep_room(std::vector<T>& items, std::size_t total) {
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
void sort_by_key(std::vector<Record>& records, std::vector<Record>& spare) {
  std::uint64_t differing = 0;
  for (const Record& record : records) {
    differing |= record.key ^ records.front().key;
  }
  spare.resize(records.size());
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

void sort_records(std::vector<Record>& records, std::vector<Record>& spare) {
  constexpr std::size_t few = 128;
  if (records.size() <= few) {
    std::ranges::sort(records, earlier);
    return;
  }
  sort_by_key(records, spare);
  for (auto first = records.begin(); first != records.end();) {
    const auto last = std::find_if(first, records.end(),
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
  const std::size_t offset = own.used;
  if (size > own.bytes.size() - offset) [[unlikely]] {
    constexpr std::size_t step = 4096;
    const std::size_t needed = offset + size;
    own.bytes.resize(std::clamp(own.bytes.capacity(), needed, needed + step));
  }
  own.used += size;
  own.records.push_back(
      {turn.key, turn.origin, (std::uint64_t{turn.lane} << offset_bits) | offset});
  return own.bytes.data() + offset;
}

std::span<const KeyedRecords::Record> KeyedRecords::sorted() {
  if (merged_.size() == size()) {
    return merged_;
  }
  merged_.clear();
  for (const Lane& lane : lanes_) {
    merged_.insert(merged_.end(), lane.records.begin(), lane.records.end());
  }
  if (!std::ranges::is_sorted(merged_, earlier)) {
    sort_records(merged_, spare_);
  }
  return merged_;
}

std::size_t KeyedRecords::size() const {
  return std::transform_reduce(lanes_.begin(), lanes_.end(), std::size_t{0}, std::plus{},
                               [](const Lane& lane) { return lane.records.size(); });
}

void KeyedRecords::clear() {
  const std::size_t records = size();
  std::size_t bytes = 0;
  for (const Lane& lane : lanes_) {
    bytes += lane.used;
  }
  for (Lane& lane : lanes_) {
    lane.records.clear();
    lane.used = 0;
    keep_room(lane.records, records);
    keep_room(lane.bytes, bytes);
  }
  merged_.clear();
  spare_.clear();
  keep_room(merged_, records);
  keep_room(spare_, records);
}

}  // namespace orrery::detail
