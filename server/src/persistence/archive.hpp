// Turns values into bytes and back. A struct lists its members once, for both directions, in a
// function `transfer(Archive&, Struct&)`. docs/persistence.md gives the encoding.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <orrery/ecs/entity.hpp>

#include "persistence/blocks.hpp"

namespace orrery::server {

static_assert(std::endian::native == std::endian::little, "saved values are little-endian");

/// A file is not as it was written.
class Damaged : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Archive {
 public:
  /// It appends to `out`, and changes nothing that it is given.
  static Archive writing(std::string& out) { return {&out, {}, save_format}; }
  /// It throws Damaged if the bytes do not fit what is asked for.
  static Archive reading(std::string_view in, std::uint64_t format = save_format) {
    return {nullptr, in, format};
  }

  [[nodiscard]] std::uint64_t format() const { return format_; }

  template <class... Values>
  void operator()(Values&... values) {
    (one(values), ...);
  }

  template <class... Values>
  void write(const Values&... values) {
    (one(const_cast<Values&>(values)), ...);
  }

  /// `count` values of one size, as all their first bytes, then all their second bytes, and so on.
  /// That puts like beside like, which compresses far better.
  template <class Container>
  void planes(Container& values, std::size_t count) {
    constexpr std::size_t unit = sizeof(typename Container::value_type);
    std::size_t size = values.size() * unit;
    one(size);
    expect(count == 0 ? size == 0 : size % count == 0 && size % unit == 0);
    if (out_ != nullptr) {
      out_->resize(out_->size() + size);
      transpose({reinterpret_cast<const char*>(values.data()), size},
                out_->data() + out_->size() - size, count, count != 0 ? size / count : 0);
    } else {
      const std::string_view bytes = take(size);
      values.resize(size / unit);
      transpose(bytes, reinterpret_cast<char*>(values.data()), count != 0 ? size / count : 0,
                count);
    }
  }

  template <class T>
  void planes(std::vector<T>& values) {
    std::size_t count = values.size();
    one(count);
    planes(values, count);
  }

  [[nodiscard]] bool at_end() const { return in_.empty(); }

 private:
  Archive(std::string* out, std::string_view in, std::uint64_t format)
      : out_(out), in_(in), format_(format) {}

  static void expect(bool condition) {
    if (!condition) {
      throw Damaged("its contents make no sense");
    }
  }

  static void transpose(std::string_view from, char* to, std::size_t rows, std::size_t columns);
  std::string_view take(std::size_t size);
  void number(std::uint64_t& value);
  void one(std::string& text);
  void one(Entity& entity);

  template <class T>
  void one(std::vector<T>& values) {
    std::size_t count = values.size();
    one(count);
    for (std::size_t index = 0; index < count; ++index) {
      one(out_ != nullptr ? values[index] : values.emplace_back());
    }
  }

  template <class T>
  void one(T& value) {
    if constexpr (std::is_class_v<T>) {
      transfer(*this, value);
    } else {
      auto wide = static_cast<std::uint64_t>(value);
      if constexpr (std::is_signed_v<T>) {
        wide = (wide << 1) ^ (value < 0 ? ~std::uint64_t{0} : 0);
        number(wide);
        wide = (wide >> 1) ^ (0 - (wide & 1));
      } else {
        number(wide);
      }
      if (out_ == nullptr) {
        value = static_cast<T>(wide);
        expect(static_cast<std::uint64_t>(value) == wide);
      }
    }
  }

  std::string* out_;
  std::string_view in_;
  std::uint64_t format_;
};

}  // namespace orrery::server
