// The setters of the options. Most values are checked on connecting, by the client library.
#include <cmath>
#include <iterator>
#include <sstream>

#include "guard.hpp"
#include "handles.hpp"

using namespace orrery::c;

std::vector<orrery::protocol::View> orrery::c::views_of(const OrreryView* views,
                                                        std::size_t count) {
  if (count > protocol::max_views) {
    throw std::invalid_argument("a client has at most 8 views");
  }
  std::vector<protocol::View> result;
  for (const OrreryView& view : array_of(views, count)) {
    if (static_cast<std::size_t>(view.tier) >= protocol::tier_count) {
      throw std::invalid_argument("a view's tier is 0 to 3");
    }
    std::istringstream names(text_of(view.components));
    result.push_back({view.x, view.z, view.width, view.depth, view.follow,
                      static_cast<std::uint8_t>(view.tier),
                      std::vector(std::istream_iterator<std::string>(names), {})});
  }
  return result;
}

int32_t orrery_options_new(OrreryOptions** made) noexcept {
  return guarded([&] {
    required(made) = nullptr;
    *made = std::make_unique<OrreryOptions>().release();
  });
}

void orrery_options_free(OrreryOptions* options) noexcept { delete options; }

int32_t orrery_options_set_name(OrreryOptions* options, const char* name) noexcept {
  return guarded([&] { required(options).name = text_of(name); });
}

int32_t orrery_options_set_token(OrreryOptions* options, const char* token) noexcept {
  return guarded([&] { required(options).client.token = text_of(token); });
}

int32_t orrery_options_set_world(OrreryOptions* options, const char* world) noexcept {
  return guarded([&] { required(options).client.world = text_of(world); });
}

int32_t orrery_options_set_tls(OrreryOptions* options, const char* authorities_file) noexcept {
  return guarded([&] {
    required(options).client.tls =
        orrery::protocol::TlsContext::for_client(text_of(authorities_file));
  });
}

int32_t orrery_options_set_views(OrreryOptions* options, const OrreryView* views,
                                 size_t count) noexcept {
  return guarded([&] { required(options).client.views = views_of(views, count); });
}

int32_t orrery_options_set_player(OrreryOptions* options, const OrreryStruct* payload) noexcept {
  return guarded([&] {
    required(options).client.join =
        payload != nullptr ? payload->fields : orrery::protocol::Fields();
  });
}

int32_t orrery_options_set_resume(OrreryOptions* options, const char* token) noexcept {
  return guarded([&] { required(options).client.resume = text_of(token); });
}

int32_t orrery_options_set_service(OrreryOptions* options, const char* name) noexcept {
  return guarded([&] { required(options).client.service = text_of(name); });
}

int32_t orrery_options_set_retry_ms(OrreryOptions* options, uint32_t milliseconds) noexcept {
  return guarded(
      [&] { required(options).client.retry_for = std::chrono::milliseconds(milliseconds); });
}

int32_t orrery_options_set_max_memory(OrreryOptions* options, size_t bytes) noexcept {
  return guarded([&] { required(options).client.max_memory = bytes; });
}

int32_t orrery_options_set_notices(OrreryOptions* options, uint32_t kinds) noexcept {
  return guarded([&] { required(options).notices = kinds; });
}

int32_t orrery_options_set_interpolation(OrreryOptions* options, int32_t on) noexcept {
  return guarded([&] { required(options).interpolation = on != 0; });
}

int32_t orrery_options_set_extrapolation(OrreryOptions* options, double ticks) noexcept {
  return guarded([&] {
    if (std::isnan(ticks) || ticks < 0 || ticks > 1000) {
      throw std::invalid_argument("extrapolation must be from 0 to 1000 ticks");
    }
    required(options).interpolation_settings.max_extrapolation_ticks = ticks;
  });
}
