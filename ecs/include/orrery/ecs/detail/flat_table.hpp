// An array of plain values that may become large in the middle of a tick. A std::vector would then
// copy them all into fresh memory, which takes several ticks for a million entities. This one has
// the system move its pages instead.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

namespace orrery::detail {

/// It is on the heap while it is small, and then has pages of its own.
class GrowingMemory {
 public:
  GrowingMemory() = default;
  GrowingMemory(GrowingMemory&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
  GrowingMemory& operator=(GrowingMemory&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~GrowingMemory();

  /// To at least this size, and at least twice its own. It keeps the first `used` bytes.
  void grow(std::size_t size, std::size_t used);

  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }

 private:
  std::span<std::byte> bytes_;
};

/// Its calls mean what std::vector's do, except that `reserve` too at least doubles the room.
template <class T>
class FlatTable {
  static_assert(alignof(T) <= alignof(std::max_align_t));

 public:
  FlatTable() = default;
  FlatTable(const FlatTable& other) { append(other); }
  FlatTable(FlatTable&& other) noexcept { swap(other); }
  FlatTable& operator=(FlatTable other) noexcept {
    swap(other);
    return *this;
  }
  ~FlatTable() = default;

  void swap(FlatTable& other) noexcept {
    std::swap(memory_, other.memory_);
    std::swap(size_, other.size_);
  }

  void reserve(std::size_t count) {
    static_assert(std::is_trivially_copyable_v<T>);
    if (count * sizeof(T) > memory_.bytes().size()) [[unlikely]] {
      memory_.grow(count * sizeof(T), size_ * sizeof(T));
    }
  }
  /// Adds values that the caller must fill in, and returns the first.
  T* extend(std::size_t count) {
    reserve(size_ + count);
    return data() + std::exchange(size_, size_ + count);
  }
  void push_back(T value) { std::construct_at(extend(1), value); }
  /// They must not be its own.
  void append(std::span<const T> values) {
    std::uninitialized_copy_n(values.data(), values.size(), extend(values.size()));
  }
  void resize(std::size_t count, T value = {}) {
    if (count > size_) {
      const std::size_t more = count - size_;
      std::uninitialized_fill_n(extend(more), more, value);
    }
    size_ = count;
  }
  void clear() { size_ = 0; }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t capacity() const { return memory_.bytes().size() / sizeof(T); }
  [[nodiscard]] T* data() { return reinterpret_cast<T*>(memory_.bytes().data()); }
  [[nodiscard]] const T* data() const { return reinterpret_cast<T*>(memory_.bytes().data()); }
  [[nodiscard]] T* begin() { return data(); }
  [[nodiscard]] const T* begin() const { return data(); }
  [[nodiscard]] T* end() { return data() + size_; }
  [[nodiscard]] const T* end() const { return data() + size_; }
  // A span checks the index in builds that have the standard library's assertions.
  T& operator[](std::size_t index) { return std::span(data(), size_)[index]; }
  const T& operator[](std::size_t index) const { return std::span(data(), size_)[index]; }

 private:
  GrowingMemory memory_;
  std::size_t size_ = 0;
};

}  // namespace orrery::detail
