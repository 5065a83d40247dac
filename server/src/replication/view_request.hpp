// What a client has asked for, with names turned into positions in the schema.
#pragma once

#include <bit>
#include <vector>

#include <orrery/ecs/entity.hpp>
#include <orrery/protocol/block_writer.hpp>
#include <orrery/protocol/view.hpp>

namespace orrery::server {

/// As protocol::View.
struct ResolvedView {
  double x = 0;
  double z = 0;
  double width = 0;
  double depth = 0;
  Entity follow{};
  std::uint8_t tier = 0;
  protocol::ComponentSet components{};
};

struct ViewRequest {
  protocol::Encoding encoding = protocol::Encoding::packed;
  bool compact = false;
  /// Until it has a seat of its own, it has that of the spectators.
  bool spectates = true;
  std::uint32_t serial = 0;
  std::vector<ResolvedView> views{};
  /// It has the capability of this name.
  bool timing = false;
};

inline std::vector<ResolvedView> resolve_views(std::span<const protocol::View> views,
                                               const protocol::Schema& schema) {
  std::vector<ResolvedView> resolved;
  for (const protocol::View& view : views) {
    protocol::ComponentSet components(view.components.empty() ? 0 : schema.size());
    for (const std::string& name : view.components) {
      if (const auto component = protocol::find_component(schema, name)) {
        components[*component] = true;
      }
    }
    resolved.push_back({view.x, view.z, view.width, view.depth, std::bit_cast<Entity>(view.follow),
                        view.tier, std::move(components)});
  }
  return resolved;
}

}  // namespace orrery::server
