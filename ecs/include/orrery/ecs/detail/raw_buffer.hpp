// A dynamic buffer as it lies in a row: a header, and room for a few elements. More than that move
// to the heap. Nothing points into the row, so it can be moved by copying its bytes.
#pragma once

#include <cstddef>
#include <cstdint>

#include <orrery/ecs/component_type.hpp>

namespace orrery::detail {

class RawBuffer {
 public:
  static constexpr std::size_t max_size = std::size_t{1} << 25;

  static constexpr std::size_t slot_alignment(const ComponentType& type) {
    return type.alignment > sizeof(Header) ? type.alignment : sizeof(Header);
  }
  /// The header takes one unit of alignment.
  static constexpr std::size_t slot_size(const ComponentType& type) {
    const std::size_t unit = slot_alignment(type);
    return unit + (((type.size * type.inline_capacity) + unit - 1) / unit * unit);
  }

  RawBuffer(std::byte* slot, const ComponentType& type)
      : header_(reinterpret_cast<Header*>(slot)), type_(&type) {}

  [[nodiscard]] std::size_t size() const { return header_->size; }
  [[nodiscard]] bool on_heap() const { return header_->heap != nullptr; }
  [[nodiscard]] std::byte* data() const {
    return on_heap() ? header_->heap
                     : reinterpret_cast<std::byte*>(header_) + slot_alignment(*type_);
  }

  void require_range(std::size_t first, std::size_t count) const {
    if (first > size() || count > size() - first) {
      throw_out_of_range(first + count - (count != 0 ? 1 : 0));
    }
  }

  /// Makes an empty buffer of uninitialised memory.
  void construct() const { *header_ = {}; }
  /// Gives a bytewise copy of a buffer its own heap memory.
  void unshare() const;
  void destruct() const;

  /// New elements are uninitialised.
  void resize(std::size_t count) const;
  void insert(std::size_t index, const void* elements, std::size_t count) const;
  void erase(std::size_t index, std::size_t count) const;

 private:
  /// Its size serves as an alignment, so that must be a power of two also where a pointer is short.
  struct alignas(8) Header {
    std::byte* heap = nullptr;
    std::uint32_t size = 0;
    std::uint32_t heap_capacity = 0;
  };

  void move_to_heap(std::size_t capacity, bool frees_old) const;
  [[noreturn]] void throw_out_of_range(std::size_t index) const;

  Header* header_;
  const ComponentType* type_;
};

[[noreturn]] void throw_stale_buffer(const ComponentType& type);

/// A component's values on one entity, `type.size` bytes apart: a buffer's elements, or else one.
struct Elements {
  std::byte* bytes = nullptr;
  std::size_t count = 0;
};

inline Elements elements_of(std::byte* slot, const ComponentType& type) {
  if (!type.buffer) {
    return {slot, 1};
  }
  const RawBuffer buffer(slot, type);
  return {buffer.data(), buffer.size()};
}

}  // namespace orrery::detail
