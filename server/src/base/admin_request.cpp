#include "base/admin_request.hpp"

#include <charconv>

#include <fmt/format.h>

#include <orrery/protocol/json.hpp>

namespace orrery::server {

AdminReply Refusal::reply() const {
  return {status_, body_ ? *body_ : R"({"error":)" + protocol::json_string(what()) + "}"};
}

std::uint64_t whole_number(std::string_view text, std::string_view what, std::uint64_t low,
                           std::uint64_t high) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{} || end != text.end() || number < low || number > high) {
    throw Refusal(400, high == UINT64_MAX ? fmt::format("{} must be a whole number", what)
                                          : fmt::format("{} must be a whole number from {} to {}",
                                                        what, low, high));
  }
  return number;
}

}  // namespace orrery::server
