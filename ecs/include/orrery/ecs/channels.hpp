// Lists, queues and multi-maps that pass values from systems to later systems within a tick. Any
// number of threads may write, and the values are ordered by system and then by sort key. A world
// has one list, queue and multi-map for each value type, and they are emptied at the start of each
// tick.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <optional>
#include <ranges>
#include <span>
#include <type_traits>

#include <orrery/ecs/job.hpp>

namespace orrery {

/// A type that a list, a queue or a multi-map can carry: plain data with no extended alignment.
template <class T>
concept ChannelValue = std::is_trivially_copyable_v<T> && alignof(T) <= alignof(std::max_align_t);

namespace detail {

template <class T>
void push_record(KeyedRecords& records, const Turn& turn, const T& value) {
  std::memcpy(records.append(turn, sizeof value), static_cast<const void*>(&value), sizeof value);
}

template <class Key, class Value>
struct MapEntry {
  Key key;
  Value value;
  /// Its place in the order of writing, which breaks ties between equal keys.
  std::size_t place;
};

}  // namespace detail

/// A system parameter that adds values to the List of T, from any number of threads.
template <ChannelValue T>
class ListWriter : public Ordered<ListWriter<T>> {
 public:
  /// @private For Orrery's own use.
  ListWriter(detail::KeyedRecords& records, const detail::Turn& turn)
      : Ordered<ListWriter>(turn), records_(&records) {}

  /// Adds a copy of the value, for later systems in this tick to read.
  void push(const T& value) const { detail::push_record(*records_, this->turn_, value); }

 private:
  detail::KeyedRecords* records_;
};

/// A system parameter: a span of the values that earlier systems pushed with a ListWriter in this
/// tick. Any system may take `List<const T>`. A once-per-tick system may take `List<T>`, and
/// reorder or change the values.
template <ChannelValue T>
struct List : std::span<T> {};

/// A system parameter that adds values to the Queue of T, from any number of threads.
template <ChannelValue T>
class QueueWriter : public Ordered<QueueWriter<T>> {
 public:
  /// @private For Orrery's own use.
  QueueWriter(detail::KeyedRecords& records, const detail::Turn& turn)
      : Ordered<QueueWriter>(turn), records_(&records) {}

  /// Adds a copy of the value, for a later system in this tick to pop.
  void push(const T& value) const { detail::push_record(*records_, this->turn_, value); }

 private:
  detail::KeyedRecords* records_;
};

/// A parameter of a once-per-tick system that takes the values that earlier systems pushed with a
/// QueueWriter. Values that it does not pop are left for later systems.
template <ChannelValue T>
class Queue {
 public:
  /// @private For Orrery's own use.
  Queue(std::span<const T> values, std::size_t& popped) : values_(values), popped_(&popped) {}

  /// Returns how many values have not been popped yet.
  [[nodiscard]] std::size_t size() const { return values_.size() - *popped_; }
  /// Takes the next value, or returns nothing if the queue is empty.
  std::optional<T> pop() {
    return size() != 0 ? std::optional(values_[(*popped_)++]) : std::nullopt;
  }

 private:
  std::span<const T> values_;
  std::size_t* popped_;
};

/// A system parameter that adds entries to a MultiMap, from any number of threads.
template <ChannelValue Key, ChannelValue Value>
  requires std::totally_ordered<Key>
class MultiMapWriter : public Ordered<MultiMapWriter<Key, Value>> {
 public:
  /// @private For Orrery's own use.
  MultiMapWriter(detail::KeyedRecords& records, const detail::Turn& turn)
      : Ordered<MultiMapWriter>(turn), records_(&records) {}

  /// Adds a value under a key, beside any values that the key already has.
  void add(const Key& key, const Value& value) const {
    detail::push_record(*records_, this->turn_, detail::MapEntry<Key, Value>{key, value, 0});
  }

 private:
  detail::KeyedRecords* records_;
};

/// A system parameter that holds what earlier systems added with a MultiMapWriter in this tick. Any
/// system may take it, and read it from all threads.
template <ChannelValue Key, ChannelValue Value>
  requires std::totally_ordered<Key>
class MultiMap {
  using Entry = detail::MapEntry<Key, Value>;

 public:
  /// @private For Orrery's own use.
  explicit MultiMap(std::span<const Entry> entries) : entries_(entries) {}

  /// Returns a range of the values that were added under the key, in order.
  [[nodiscard]] auto find(const Key& key) const {
    return std::views::transform(std::ranges::equal_range(entries_, key, {}, &Entry::key),
                                 &Entry::value);
  }

  /// Returns all the entries in the order of their keys. Each has a `key` and a `value`.
  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }

 private:
  std::span<const Entry> entries_;
};

}  // namespace orrery
