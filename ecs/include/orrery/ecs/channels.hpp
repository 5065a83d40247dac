// Lists, queues and multi-maps that pass values from systems to later ones within a tick. Any
// number of threads write, and the order is by system and then by sort key. There is one of each
// per value type, and it is empty again at the start of each tick.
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

template <ChannelValue T>
class ListWriter : public Ordered<ListWriter<T>> {
 public:
  ListWriter(detail::KeyedRecords& records, const detail::Turn& turn)
      : Ordered<ListWriter>(turn), records_(&records) {}

  void push(const T& value) const { detail::push_record(*records_, this->turn_, value); }

 private:
  detail::KeyedRecords* records_;
};

/// What earlier systems pushed. Any system may take List<const T>. One that runs once per tick may
/// take List<T>, and reorder or change the values.
template <ChannelValue T>
struct List : std::span<T> {};

template <ChannelValue T>
class QueueWriter : public Ordered<QueueWriter<T>> {
 public:
  QueueWriter(detail::KeyedRecords& records, const detail::Turn& turn)
      : Ordered<QueueWriter>(turn), records_(&records) {}

  void push(const T& value) const { detail::push_record(*records_, this->turn_, value); }

 private:
  detail::KeyedRecords* records_;
};

/// A parameter of a once-per-tick system. What it does not pop is left for later systems.
template <ChannelValue T>
class Queue {
 public:
  Queue(std::span<const T> values, std::size_t& popped) : values_(values), popped_(&popped) {}

  [[nodiscard]] std::size_t size() const { return values_.size() - *popped_; }
  std::optional<T> pop() {
    return size() != 0 ? std::optional(values_[(*popped_)++]) : std::nullopt;
  }

 private:
  std::span<const T> values_;
  std::size_t* popped_;
};

template <ChannelValue Key, ChannelValue Value>
  requires std::totally_ordered<Key>
class MultiMapWriter : public Ordered<MultiMapWriter<Key, Value>> {
 public:
  MultiMapWriter(detail::KeyedRecords& records, const detail::Turn& turn)
      : Ordered<MultiMapWriter>(turn), records_(&records) {}

  void add(const Key& key, const Value& value) const {
    detail::push_record(*records_, this->turn_, detail::MapEntry<Key, Value>{key, value, 0});
  }

 private:
  detail::KeyedRecords* records_;
};

/// Any system may take it, and read it from all threads.
template <ChannelValue Key, ChannelValue Value>
  requires std::totally_ordered<Key>
class MultiMap {
  using Entry = detail::MapEntry<Key, Value>;

 public:
  explicit MultiMap(std::span<const Entry> entries) : entries_(entries) {}

  /// A range of the values that were added under the key, in order.
  [[nodiscard]] auto find(const Key& key) const {
    return std::views::transform(std::ranges::equal_range(entries_, key, {}, &Entry::key),
                                 &Entry::value);
  }

  /// Each has a `key` and a `value`. They are in the order of the keys.
  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }

 private:
  std::span<const Entry> entries_;
};

}  // namespace orrery
