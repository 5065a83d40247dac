// Converts saved values from one version of a struct to another, matching their fields by name.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <orrery/ecs/detail/saved_world.hpp>

#include "persistence/losses.hpp"

namespace orrery::server {

class FieldMatch {
 public:
  FieldMatch(const detail::SavedType& from, const ComponentType& to);

  /// True if each saved field has a place that can hold any of its values.
  [[nodiscard]] bool lossless() const { return homeless_.empty(); }

  /// A field that gets no value, or one that is lost, has its default.
  void convert(detail::SavedValues& values, Losses& losses) const;

 private:
  struct Move {
    detail::SavedField from;
    detail::SavedField to;
    std::size_t from_offset;
    std::size_t to_offset;
  };

  void move_enumerator(const Move& move, const char* from, char* to, Losses& losses) const;

  std::string name_;
  std::size_t from_width_;
  std::string defaults_;
  std::vector<Move> moves_;
  /// The reason, by the field's full name.
  std::map<std::string, std::string> homeless_;
};

/// A value's fields, end to end, and the reverse.
void pack_fields(std::span<const detail::Leaf> leaves, const std::byte* value, std::string& out);
void unpack_fields(std::span<const detail::Leaf> leaves, const char* packed, std::byte* value);

}  // namespace orrery::server
