#include "codec/entity_label.hpp"

#include <bit>
#include <charconv>

#include "base/admin_request.hpp"

namespace orrery::server {
namespace {

template <class Number>
std::optional<Number> only_digits(std::string_view text) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace

std::optional<Entity> parse_entity(std::string_view text) {
  if (!text.starts_with('#')) {
    const auto id = only_digits<std::uint64_t>(text);
    return id ? std::optional(std::bit_cast<Entity>(*id)) : std::nullopt;
  }
  const std::string_view dot = text.find('.') != std::string_view::npos ? "." : "·";
  const std::size_t place = text.find(dot);
  const auto index = only_digits<std::uint32_t>(text.substr(0, place).substr(1));
  const auto generation = only_digits<std::uint32_t>(
      place != std::string_view::npos ? text.substr(place + dot.size()) : "1");
  if (!index || !generation || *generation == 0) {
    return std::nullopt;
  }
  return Entity(*index, *generation);
}

Entity entity_named(std::string_view text) {
  if (const std::optional<Entity> entity = parse_entity(text)) {
    return *entity;
  }
  throw Refusal(400, "an entity's id must be a whole number, or a label such as #22·11");
}

}  // namespace orrery::server
