#include <algorithm>
#include <cstring>

#include <orrery/ecs/detail/aligned_bytes.hpp>
#include <orrery/ecs/detail/raw_buffer.hpp>
#include <orrery/ecs/error.hpp>

namespace orrery::detail {

void RawBuffer::unshare() const {
  if (on_heap()) {
    move_to_heap(header_->heap_capacity, false);
  }
}

void RawBuffer::destruct() const {
  if (on_heap()) {
    AlignedDelete{std::align_val_t{slot_alignment(*type_)}}(header_->heap);
  }
}

void RawBuffer::resize(std::size_t count) const {
  if (count > max_size) {
    throw Error("a buffer of " + std::string(type_->name) + " may have at most " +
                std::to_string(max_size) + " elements");
  }
  const std::size_t capacity = on_heap() ? header_->heap_capacity : type_->inline_capacity;
  if (count > capacity) {
    move_to_heap(std::clamp(2 * capacity, count, max_size), true);
  }
  header_->size = static_cast<std::uint32_t>(count);
}

void RawBuffer::insert(std::size_t index, const void* elements, std::size_t count) const {
  require_range(index, 0);
  const std::size_t after = size() - index;
  resize(size() + count);
  std::byte* gap = data() + (index * type_->size);
  std::memmove(gap + (count * type_->size), gap, after * type_->size);
  std::copy_n(static_cast<const std::byte*>(elements), count * type_->size, gap);
}

void RawBuffer::erase(std::size_t index, std::size_t count) const {
  require_range(index, count);
  std::byte* gap = data() + (index * type_->size);
  std::memmove(gap, gap + (count * type_->size), (size() - index - count) * type_->size);
  resize(size() - count);
}

void RawBuffer::move_to_heap(std::size_t capacity, bool frees_old) const {
  AlignedBytes memory = allocate_aligned(capacity * type_->size, slot_alignment(*type_));
  std::memcpy(memory.get(), data(), size() * type_->size);
  if (frees_old) {
    destruct();
  }
  header_->heap = memory.release();
  header_->heap_capacity = static_cast<std::uint32_t>(capacity);
}

void RawBuffer::throw_out_of_range(std::size_t index) const {
  throw Error("index " + std::to_string(index) + " is outside a buffer of " +
              std::to_string(size()) + " " + std::string(type_->name));
}

void throw_stale_buffer(const ComponentType& type) {
  throw Error("a Buffer of " + std::string(type.name) +
              " was used after a structural change or a tick: get it from the world again");
}

}  // namespace orrery::detail
