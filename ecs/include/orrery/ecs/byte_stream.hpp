// How a resource turns its state into bytes and back. The writer and the reader take numbers,
// enums, anything that a component's field can be, strings, pairs, and ordered containers of these.
// Equal values give equal bytes, whatever their padding holds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <orrery/ecs/component.hpp>

namespace orrery {

namespace detail {

template <class T>
concept StreamedPair = requires { typename T::second_type; };

template <class T>
concept StreamedContainer = requires(T container) { container.clear(); } && !Declared<T>;

template <class T>
constexpr const FieldType& streamed_type() {
  if constexpr (std::is_enum_v<T>) {
    return field_type_of<std::underlying_type_t<T>>;
  } else {
    return field_type_of<T>;
  }
}

/// It lies in memory as it does in the stream.
template <class T>
concept StreamedBytes = std::is_same_v<typename T::value_type, char> ||
                        std::is_same_v<typename T::value_type, unsigned char> ||
                        std::is_same_v<typename T::value_type, std::byte>;

}  // namespace detail

/// Turns values into bytes. A resource's `save` is given one.
class ByteWriter {
 public:
  /// Makes a writer that appends to `out`, which must outlive it.
  explicit ByteWriter(std::string& out) : out_(&out) {}

  /// Appends the values in order. A hash table does not compile, because its order depends on its
  /// history.
  template <class... Values>
  void write(const Values&... values) {
    (write_one(values), ...);
  }

 private:
  template <class T>
  void write_one(const T& value) {
    if constexpr (detail::StreamedPair<T>) {
      write(value.first, value.second);
    } else if constexpr (detail::StreamedContainer<T>) {
      static_assert(
          !requires { typename T::hasher; },
          "the order of a hash table depends on its history: write a sorted copy");
      write(std::uint64_t{value.size()});
      if constexpr (detail::StreamedBytes<T> && requires { value.data(); }) {
        out_->append(reinterpret_cast<const char*>(value.data()), value.size());
      } else {
        for (const typename T::value_type& element : value) {
          write(element);
        }
      }
    } else {
      write_field(detail::streamed_type<T>(), reinterpret_cast<const std::byte*>(&value));
    }
  }

  void write_field(const FieldType& type, const std::byte* value);

  std::string* out_;
};

/// Reads what a ByteWriter wrote. A resource's `load` is given one.
class ByteReader {
 public:
  /// Makes a reader of `in`, whose bytes must outlive it.
  explicit ByteReader(std::string_view in) : in_(in) {}

  /// Reads values of the same types, and in the same order, as were written. A container is cleared
  /// first. Throws Error if the bytes run out.
  template <class... Values>
  void read(Values&... values) {
    (read_one(values), ...);
  }

  /// Returns how many bytes have not been read yet.
  [[nodiscard]] std::size_t remaining() const { return in_.size(); }

 private:
  template <class T>
  void read_one(T& value) {
    if constexpr (detail::StreamedPair<T>) {
      read(value.first, value.second);
    } else if constexpr (detail::StreamedContainer<T>) {
      value.clear();
      read_elements(value, read_count());
    } else {
      read_field(detail::streamed_type<T>(), reinterpret_cast<std::byte*>(&value));
    }
  }

  template <class T>
  void read_elements(T& container, std::size_t count) {
    if constexpr (detail::StreamedBytes<T>) {
      const auto* first = reinterpret_cast<const typename T::value_type*>(take(count).data());
      container = T(first, first + count);
    } else {
      for (; count != 0; --count) {
        auto element = blank_element<T>();
        read(element);
        container.insert(container.end(), std::move(element));
      }
    }
  }

  template <class T>
  static auto blank_element() {
    if constexpr (requires { typename T::mapped_type; }) {
      return std::pair<typename T::key_type, typename T::mapped_type>{};
    } else {
      return typename T::value_type{};
    }
  }

  std::string_view take(std::size_t size);
  std::size_t read_count();
  void read_field(const FieldType& type, std::byte* value);

  std::string_view in_;
};

}  // namespace orrery
