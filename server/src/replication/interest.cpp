#include "replication/interest.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include <orrery/server/player.hpp>

namespace orrery::server {
namespace {

// In cells, squared. These give nothing if the window does not see it.

std::optional<double> distance_to(const Area& area, const Window& window) {
  if (area.is_nowhere()) {
    return -1;
  }
  if (!area.is_seen_by(window.cells)) {
    return std::nullopt;
  }
  const auto [low, high] = area.cells();
  const double dx = std::midpoint<double>(low.x, high.x) - window.centre.x;
  const double dz = std::midpoint<double>(low.z, high.z) - window.centre.z;
  return (dx * dx) + (dz * dz);
}

// It goes by the nearest side, so that the ground under a player is among the first to come.
std::optional<double> distance_to(const ProjectedBox& box, const Window& window) {
  if (!box.is_near(window.cells)) {
    return std::nullopt;
  }
  const auto [low, high] = box.cells(0);
  const double dx = std::clamp<double>(window.centre.x, low.x, high.x) - window.centre.x;
  const double dz = std::clamp<double>(window.centre.z, low.z, high.z) - window.centre.z;
  return (dx * dx) + (dz * dz);
}

}  // namespace

std::optional<Interest::Terms> Interest::terms_for(const RegionKey& region,
                                                   const LargeAreas& large_areas) const {
  if (!region.admits(clearance)) {
    return std::nullopt;
  }
  const Area& area = region.area;
  std::optional<Terms> best;
  for (const Window& window : windows) {
    const std::optional<double> distance =
        area.is_large ? distance_to(large_areas.box_of(area), window) : distance_to(area, window);
    if (!distance) {
      continue;
    }
    if (!best) {
      best = {window.tier, {encoding, window.components, compact}, *distance};
      continue;
    }
    best->tier = std::min(best->tier, window.tier);
    best->distance = std::min(best->distance, *distance);
    protocol::ComponentSet& components = best->format.components;
    components.resize(std::min(components.size(), window.components.size()));
    for (std::size_t index = 0; index < components.size(); ++index) {
      components[index] = components[index] || window.components[index];
    }
  }
  return best;
}

std::uint32_t Interest::windows_near(const ProjectedBox& box) const {
  static_assert(2 * protocol::max_views <= 32, "a client's own views, and those that are granted");
  std::uint32_t bits = 0;
  for (const Window& window : windows) {
    bits = (bits << 1) | (box.is_near(window.cells) ? 1U : 0U);
  }
  return bits;
}

InterestResolver::InterestResolver(World& world, const Placements& placements, Grid grid,
                                   double max_view)
    : world_(&world),
      placements_(&placements),
      grid_(grid),
      max_view_(max_view),
      granted_view_(world.storage().registry().find(component_type<GrantedView>)) {
  if (world.storage().registry().find(component_type<Spectators>) != detail::no_component) {
    selection_.emplace(world.storage(),
                       detail::make_filter<With<Spectators>>(world.storage().registry()));
  }
}

void InterestResolver::refresh() {
  spectators_ = {};
  if (!selection_) {
    return;
  }
  selection_->each_run([&](const detail::Rows& rows) {
    const Entity lowest =
        *std::min_element(rows.chunk->entities + rows.begin, rows.chunk->entities + rows.end);
    spectators_ = spectators_ ? std::min(spectators_, lowest) : lowest;
  });
}

void InterestResolver::seat(ClientId client, Entity entity) {
  if (entity) {
    seats_[client] = entity;
  } else {
    seats_.erase(client);
  }
}

Clearance InterestResolver::clearance_of(ClientId client, const ViewRequest& request) const {
  const auto own = seats_.find(client);
  const Entity otherwise = request.spectates ? spectators_ : Entity{};
  const Entity entity = own != seats_.end() ? own->second : otherwise;
  const auto* seat = world_->find<Seat>(entity);
  return {seat != nullptr ? seat->teams : 0, world_->alive(entity) ? entity : Entity{}};
}

std::uint64_t InterestResolver::input_tick_of(const Clearance& clearance) const {
  const auto* player = world_->find<Player>(clearance.seat);
  return player != nullptr ? player->input_tick : 0;
}

void InterestResolver::resolve(ClientId client, ViewRequest& request, const Interest& previous,
                               Interest& interest) const {
  interest.clearance = clearance_of(client, request);
  interest.encoding = request.encoding;
  interest.compact = request.compact;
  interest.windows.clear();
  if (!request.spectates && !interest.clearance.seat) {
    interest.windows.push_back(window_of({}, nullptr));
    return;
  }
  const auto add = [&](const ResolvedView& resolved) {
    const std::size_t index = interest.windows.size();
    interest.windows.push_back(
        window_of(resolved, index < previous.windows.size() ? &previous.windows[index] : nullptr));
  };

  const Entity seat = interest.clearance.seat;
  const auto* limit = world_->find<ViewLimit>(seat);
  for (ResolvedView& asked : request.views) {
    // Which cells came would give away where a hidden entity is.
    if (placements_->is_visible(asked.follow, interest.clearance)) {
      follow(asked);
    }
    ResolvedView resolved = asked;
    resolved.width = std::min(resolved.width, max_view_);
    resolved.depth = std::min(resolved.depth, max_view_);
    if (limit != nullptr) {
      restrict(resolved, *limit);
    }
    add(resolved);
  }
  if (seat) {
    const detail::Elements granted =
        world_->storage().entities().locate(seat).elements(granted_view_);
    for (const GrantedView& view : std::span(reinterpret_cast<const GrantedView*>(granted.bytes),
                                             std::min(granted.count, protocol::max_views))) {
      ResolvedView resolved{view.x, view.z, view.width, view.depth, view.follow, view.tier};
      follow(resolved);
      add(resolved);
    }
  }
  if (interest.windows.empty()) {
    add({.tier = limit != nullptr ? limit->fastest_tier : std::uint8_t{0}});
  }
}

GroundPoint InterestResolver::focus_of(const ViewRequest& request,
                                       const Clearance& clearance) const {
  for (const ResolvedView& view : request.views) {
    if (view.follow || std::isfinite(view.width) || std::isfinite(view.depth)) {
      return GroundPoint::nearest_to(view.x, view.z);
    }
  }
  const Vec3 position = placements_->position_of(clearance.seat).value_or(Vec3{});
  return GroundPoint::nearest_to(position.x, position.z);
}

void InterestResolver::follow(ResolvedView& resolved) const {
  if (const std::optional<Vec3> position = placements_->position_of(resolved.follow)) {
    resolved.x = position->x;
    resolved.z = position->z;
  }
}

// A limit that is negative or NaN counts as 0.
void InterestResolver::restrict(ResolvedView& resolved, const ViewLimit& limit) const {
  const std::optional<Vec3> anchor = placements_->position_of(limit.anchor);
  const double side = limit.anchor && !anchor ? 0 : std::fmax(limit.side, 0);
  resolved.width = std::min(resolved.width, side);
  resolved.depth = std::min(resolved.depth, side);
  resolved.tier = std::max(resolved.tier, limit.fastest_tier);
  if (anchor) {
    const double reach = std::fmax(limit.reach, 0);
    resolved.x = anchor->x + std::clamp(resolved.x - anchor->x, -reach, reach);
    resolved.z = anchor->z + std::clamp(resolved.z - anchor->z, -reach, reach);
  }
}

Window InterestResolver::window_of(const ResolvedView& resolved, const Window* previous) const {
  Window window{
      {}, {}, std::min<std::uint8_t>(resolved.tier, protocol::tier_count - 1), resolved.components};
  if (const bool has_area = resolved.width > 0 && resolved.depth > 0; !has_area) {
    return window;
  }
  // An infinite side must reach everywhere, also from a centre that is not finite.
  const auto finite = [](double metres) {
    constexpr double most = std::numeric_limits<float>::max();
    return std::isnan(metres) ? 0 : std::clamp(metres, -most, most);
  };
  const auto with_margin = [&](double margin) {
    const double half_width = (resolved.width / 2) + margin;
    const double half_depth = (resolved.depth / 2) + margin;
    return CellRange{
        grid_.containing(finite(resolved.x) - half_width, finite(resolved.z) - half_depth),
        grid_.containing(finite(resolved.x) + half_width, finite(resolved.z) + half_depth)};
  };
  window.centre = grid_.containing(resolved.x, resolved.z);
  window.cells = with_margin(grid_.hysteresis());
  if (previous != nullptr && previous->cells.area() != 0) {
    const auto [low, high] = window.cells;
    const CellRange most = with_margin(grid_.hysteresis() + (grid_.side() / 4));
    window.cells = {{std::clamp(previous->cells.low.x, most.low.x, low.x),
                     std::clamp(previous->cells.low.z, most.low.z, low.z)},
                    {std::clamp(previous->cells.high.x, high.x, most.high.x),
                     std::clamp(previous->cells.high.z, high.z, most.high.z)}};
  }
  return window;
}

}  // namespace orrery::server
