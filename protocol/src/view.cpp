#include <cmath>

#include <orrery/protocol/error.hpp>
#include <orrery/protocol/messages.hpp>

#include "limit.hpp"

namespace orrery::protocol {

void check_views(std::span<const View> views) {
  check_limit(views.size(), max_views, "views");
  for (const View& view : views) {
    if (!std::isfinite(view.x) || !std::isfinite(view.z)) {
      throw ProtocolError("a view's centre is not finite");
    }
    if (!(view.width >= 0) || !(view.depth >= 0)) {
      throw ProtocolError("a view's width or depth is negative or not a number");
    }
    if (view.tier >= tier_count) {
      throw ProtocolError("a view's tier is " + std::to_string(view.tier) +
                          ", and the slowest is " + std::to_string(tier_count - 1));
    }
    check_limit(view.components.size(), max_view_components, "components of a view");
  }
}

}  // namespace orrery::protocol
