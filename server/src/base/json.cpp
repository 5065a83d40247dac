#include "base/json.hpp"

#include <fmt/format.h>

#include <orrery/ecs/error.hpp>

namespace orrery::server {

Json parse_object(std::string_view text) {
  // Copying recurses, and an object finds a key by looking at each in turn.
  constexpr int max_depth = 32;
  constexpr int max_keys = 2048;
  int keys = 0;
  const auto bounded = [&](int depth, Json::parse_event_t event, const Json& /*parsed*/) {
    keys += event == Json::parse_event_t::key ? 1 : 0;
    if (depth > max_depth || keys > max_keys) {
      throw Error(fmt::format("JSON may be {} deep, and have {} keys", max_depth, max_keys));
    }
    return true;
  };
  try {
    Json json = text.empty() ? Json::object() : Json::parse(text, bounded);
    if (!json.is_object()) {
      throw Error("the body must be a JSON object");
    }
    return json;
  } catch (const Json::exception& error) {
    const std::string_view why = error.what();
    throw Error(fmt::format("the body is not JSON:{}", why.substr(why.find(']') + 1, 200)));
  }
}

std::string to_text(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace orrery::server
