#include <algorithm>

#include <orrery/ecs/detail/keyed_records.hpp>

namespace orrery::detail {

std::byte* KeyedRecords::append(unsigned lane, std::uint64_t key, std::size_t size) {
  Lane& own = lanes_.at(lane);
  const std::size_t offset = own.bytes.size();
  own.bytes.resize(offset + size);
  own.records.push_back({key, (std::uint64_t{lane} << offset_bits) | offset});
  return own.bytes.data() + offset;
}

std::span<const KeyedRecords::Record> KeyedRecords::sorted() {
  merged_.clear();
  for (const Lane& lane : lanes_) {
    merged_.insert(merged_.end(), lane.records.begin(), lane.records.end());
  }
  const auto earlier = [](const Record& a, const Record& b) {
    return a.key != b.key ? a.key < b.key : a.place < b.place;
  };
  if (!std::ranges::is_sorted(merged_, earlier)) {
    std::ranges::sort(merged_, earlier);
  }
  return merged_;
}

void KeyedRecords::clear() {
  for (Lane& lane : lanes_) {
    lane.records.clear();
    lane.bytes.clear();
  }
}

}  // namespace orrery::detail
