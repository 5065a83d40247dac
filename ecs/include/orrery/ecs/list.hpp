// Passing values from one system to a later one within a tick. There is one list per value type,
// and it is empty again at the start of each tick.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>

#include <orrery/ecs/detail/keyed_records.hpp>

namespace orrery {

template <class T>
concept ListValue = std::is_trivially_copyable_v<T> && alignof(T) <= alignof(std::max_align_t);

/// A system parameter that adds to the list of T, from any number of threads.
template <ListValue T>
class ListWriter {
 public:
  ListWriter(detail::KeyedRecords& records, unsigned lane, std::uint64_t key)
      : records_(&records), lane_(lane), key_(key) {}

  void push(const T& value) {
    std::memcpy(records_->append(lane_, key_, sizeof(T)), &value, sizeof(T));
  }

 private:
  detail::KeyedRecords* records_;
  unsigned lane_;
  std::uint64_t key_;
};

/// A parameter of a once-per-tick system: what earlier systems pushed, ordered by system and then
/// by the id of the entity that was being processed. The system may reorder or change the values.
template <ListValue T>
struct List : std::span<T> {};

}  // namespace orrery
