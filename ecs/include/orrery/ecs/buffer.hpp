// A handle to an entity's dynamic buffer: a growable array of a component declared as `buffer`.
#pragma once

#include <cstring>
#include <optional>
#include <span>
#include <type_traits>

#include <orrery/ecs/component.hpp>
#include <orrery/ecs/detail/raw_buffer.hpp>

namespace orrery {

/// A handle to one entity's buffer of T. `Buffer<const T>` only reads.
///
/// The handle is valid until the next structural change or tick, and using it after that throws
/// Error. Growing the buffer moves its elements, as it does in a std::vector.
template <class T>
  requires BufferComponent<std::remove_const_t<T>>
class Buffer {
  using Element = std::remove_const_t<T>;
  static constexpr bool writable = !std::is_const_v<T>;

 public:
  /// The most elements that a buffer can hold: 2^25.
  static constexpr std::size_t max_size = detail::RawBuffer::max_size;

  /// @private For Orrery's own use.
  Buffer(std::byte* slot, const std::uint64_t& structure_version)
      : slot_(slot), current_(&structure_version), taken_at_(structure_version) {}

  /// Returns the number of elements.
  [[nodiscard]] std::size_t size() const { return raw().size(); }
  /// Returns true if the buffer has no elements.
  [[nodiscard]] bool empty() const { return size() == 0; }
  /// Returns the elements as an array, which is valid until the buffer grows.
  [[nodiscard]] T* data() const { return reinterpret_cast<T*>(raw().data()); }
  /// @{
  /// Iterates over the elements in order. The pointers are valid until the buffer grows.
  [[nodiscard]] T* begin() const { return data(); }
  [[nodiscard]] T* end() const { return data() + size(); }
  /// @}

  /// Returns an element. Throws Error if the index is out of range.
  T& operator[](std::size_t index) const {
    raw().require_range(index, 1);
    return data()[index];
  }

  /// Appends an element. Throws Error if the buffer already has `max_size` elements.
  void push_back(Element element) const
    requires writable
  {
    insert(size(), element);
  }

  /// Inserts an element before `index`, which may be `size()`. Throws Error if it is greater.
  void insert(std::size_t index, Element element) const
    requires writable
  {
    raw().insert(index, &element, 1);
  }

  /// Removes `count` elements from `index` on, and keeps the order of the rest. Throws Error if
  /// they are out of range.
  void erase(std::size_t index, std::size_t count = 1) const
    requires writable
  {
    raw().erase(index, count);
  }

  /// Sets the number of elements. New elements have their default value.
  void resize(std::size_t count) const
    requires writable
  {
    const std::size_t old = size();
    raw().resize(count);
    for (std::size_t index = old; index < count; ++index) {
      data()[index] = Element{};
    }
  }

  /// Removes all the elements. The entity still has the buffer.
  void clear() const
    requires writable
  {
    raw().resize(0);
  }

 private:
  [[nodiscard]] detail::RawBuffer raw() const {
    if (*current_ != taken_at_) {
      detail::throw_stale_buffer(component_type<Element>);
    }
    return {slot_, component_type<Element>};
  }

  std::byte* slot_;
  const std::uint64_t* current_;
  std::uint64_t taken_at_;
};

namespace detail {

template <class T>
struct HeldBuffer : Buffer<T> {
  using Buffer<T>::Buffer;
  HeldBuffer(const Buffer<T>& buffer) : Buffer<T>(buffer) {}
};

}  // namespace detail

}  // namespace orrery

/// @cond
// This works like any std::optional, except that a temporary one gives its Buffer by value. A
// reference would dangle in `for (Item& item : *bags.find(entity))`.
template <class T>
class std::optional<orrery::Buffer<T>>  // NOLINT(bugprone-std-namespace-modification)
    : public std::optional<orrery::detail::HeldBuffer<T>> {
  using Held = std::optional<orrery::detail::HeldBuffer<T>>;

 public:
  using value_type = orrery::Buffer<T>;  // NOLINT(readability-identifier-naming)
  using Held::Held;
  optional(const value_type& buffer) : Held(buffer) {}

  value_type* operator->() { return Held::operator->(); }
  const value_type* operator->() const { return Held::operator->(); }
  value_type& operator*() & { return Held::operator*(); }
  const value_type& operator*() const& { return Held::operator*(); }
  value_type operator*() && { return Held::value(); }
  [[nodiscard]] value_type& value() & { return Held::value(); }
  [[nodiscard]] const value_type& value() const& { return Held::value(); }
  [[nodiscard]] value_type value() && { return Held::value(); }
  [[nodiscard]] value_type value_or(const value_type& other) const { return Held::value_or(other); }
};
/// @endcond
