#include <algorithm>
#include <tuple>

#include <orrery/ecs/detail/keyed_records.hpp>
#include <orrery/ecs/error.hpp>

#include "job_scope.hpp"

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
  own.bytes.resize(offset + size);
  own.records.push_back(
      {turn.key, turn.origin, (std::uint64_t{turn.lane} << offset_bits) | offset});
  return own.bytes.data() + offset;
}

std::span<const KeyedRecords::Record> KeyedRecords::sorted() {
  merged_.clear();
  for (const Lane& lane : lanes_) {
    merged_.insert(merged_.end(), lane.records.begin(), lane.records.end());
  }
  const auto earlier = [](const Record& a, const Record& b) {
    return std::tie(a.key, a.origin, a.place) < std::tie(b.key, b.origin, b.place);
  };
  if (!std::ranges::is_sorted(merged_, earlier)) {
    std::ranges::sort(merged_, earlier);
  }
  return merged_;
}

bool KeyedRecords::empty() const {
  return std::ranges::all_of(lanes_, [](const Lane& lane) { return lane.records.empty(); });
}

void KeyedRecords::clear() {
  std::size_t records = 0;
  std::size_t bytes = 0;
  for (const Lane& lane : lanes_) {
    records += lane.records.size();
    bytes += lane.bytes.size();
  }
  for (Lane& lane : lanes_) {
    lane.records.clear();
    lane.bytes.clear();
    keep_room(lane.records, records);
    keep_room(lane.bytes, bytes);
  }
  merged_.clear();
  keep_room(merged_, records);
}

}  // namespace orrery::detail
