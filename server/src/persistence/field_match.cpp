#include "persistence/field_match.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

namespace orrery::server {
namespace {

using detail::SavedEnumerator;
using detail::SavedField;

template <class From, class To>
constexpr bool widens() {
  using Old = std::numeric_limits<From>;
  using New = std::numeric_limits<To>;
  return std::is_arithmetic_v<From> && std::is_arithmetic_v<To> && New::digits >= Old::digits &&
         (New::is_signed || !Old::is_signed) && (Old::is_integer || !New::is_integer);
}

/// Calls `visit` with a zero of each kind if every value of the first fits in the second.
template <class Visitor>
void if_widens(FieldKind from, FieldKind to, const Visitor& visit) {
  detail::visit_kind(from, [&]<class Old>(Old /*zero*/) {
    detail::visit_kind(to, [&]<class New>(New /*zero*/) {
      if constexpr (widens<Old, New>()) {
        visit(Old{}, New{});
      }
    });
  });
}

bool holds(const SavedField& from, const SavedField& to) {
  bool fits = from.kind == to.kind && from.size <= to.size;
  if_widens(from.kind, to.kind, [&](auto /*old_zero*/, auto /*new_zero*/) { fits = true; });
  return fits;
}

void move_value(const SavedField& from, const SavedField& to, const char* in, char* out) {
  if (from.kind == to.kind) {
    std::fill(std::copy_n(in, from.size, out), out + to.size, '\0');
    return;
  }
  if_widens(from.kind, to.kind, [&](auto old_value, auto new_value) {
    std::memcpy(&old_value, in, sizeof old_value);
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): it is a number, and keeps its sign.
    new_value = static_cast<decltype(new_value)>(old_value);
    std::memcpy(out, &new_value, sizeof new_value);
  });
}

}  // namespace

void pack_fields(std::span<const detail::Leaf> leaves, const std::byte* value, std::string& out) {
  for (const detail::Leaf& leaf : leaves) {
    out.append(reinterpret_cast<const char*>(value + leaf.offset), leaf.type->size);
  }
}

void unpack_fields(std::span<const detail::Leaf> leaves, const char* packed, std::byte* value) {
  for (const detail::Leaf& leaf : leaves) {
    std::memcpy(value + leaf.offset, packed, leaf.type->size);
    packed += leaf.type->size;
  }
}

FieldMatch::FieldMatch(const detail::SavedType& from, const ComponentType& to)
    : name_(from.name), from_width_(from.width()) {
  pack_fields(detail::leaves_of(to), static_cast<const std::byte*>(to.default_value), defaults_);
  const std::vector<SavedField> fields = detail::describe(to).fields;
  std::map<std::string_view, std::pair<const SavedField*, std::size_t>> places;
  for (std::size_t offset = 0; const SavedField& field : fields) {
    places[field.path] = {&field, offset};
    offset += field.size;
  }
  for (std::size_t offset = 0; const SavedField& field : from.fields) {
    if (const auto place = places.find(field.path); place == places.end()) {
      homeless_[name_ + '.' + field.path] = "is no longer a field";
    } else if (!holds(field, *place->second.first)) {
      homeless_[name_ + '.' + field.path] = "now has a type that cannot hold every old value";
    } else {
      moves_.push_back({field, *place->second.first, offset, place->second.second});
    }
    offset += field.size;
  }
}

void FieldMatch::convert(detail::SavedValues& values, Losses& losses) const {
  if (values.count == 0) {
    return;
  }
  for (const auto& [name, reason] : homeless_) {
    losses.add(name, reason);
  }
  std::string converted;
  converted.reserve(values.count * defaults_.size());
  for (std::size_t index = 0; index < values.count; ++index) {
    converted += defaults_;
    for (const Move& move : moves_) {
      const char* from = &values.bytes[(index * from_width_) + move.from_offset];
      char* to = &converted[(index * defaults_.size()) + move.to_offset];
      if (move.from.enumerators.empty() || move.to.enumerators.empty()) {
        move_value(move.from, move.to, from, to);
      } else {
        move_enumerator(move, from, to, losses);
      }
    }
  }
  values.bytes = std::move(converted);
}

// Enumerators go by name too. A value that had no name, such as a set of flags, keeps its number.
void FieldMatch::move_enumerator(const Move& move, const char* from, char* to,
                                 Losses& losses) const {
  const auto old = std::ranges::find_if(move.from.enumerators, [&](const SavedEnumerator& own) {
    return std::memcmp(&own.value, from, move.from.size) == 0;
  });
  if (old == move.from.enumerators.end()) {
    move_value(move.from, move.to, from, to);
    return;
  }
  const auto now = std::ranges::find(move.to.enumerators, old->name, &SavedEnumerator::name);
  if (now != move.to.enumerators.end()) {
    std::memcpy(to, &now->value, move.to.size);
  } else {
    losses.add(name_ + '.' + move.from.path + '.' + old->name, "is no longer an enumerator");
  }
}

}  // namespace orrery::server
