// Works out what a client gets, from what it asked for, its seat and the operator's limit. The
// answer is in whole cells, so it seldom changes, and clients that look at one place share it.
#pragma once

#include <unordered_map>
#include <vector>

#include <orrery/ecs/detail/selection.hpp>
#include <orrery/server/seat.hpp>

#include "replication/feed.hpp"
#include "replication/placements.hpp"

namespace orrery::server {

struct Window {
  CellRange cells;
  Cell centre;
  std::uint8_t tier = 0;
  protocol::ComponentSet components;

  auto operator<=>(const Window&) const = default;
};

struct Interest {
  Clearance clearance;
  protocol::Encoding encoding = protocol::Encoding::packed;
  bool compact = false;
  /// The client's datagram lane is in use. The resolver leaves it as it is.
  bool movers = false;
  /// There is at least one. Each also covers the entities that have no position.
  std::vector<Window> windows;

  /// How a region is sent.
  struct Terms {
    std::uint8_t tier = 0;
    protocol::BlockFormat format;
    /// In cells, squared.
    double distance = 0;
  };

  /// The best that any window gives. Nothing if the region is out of view, or hidden.
  [[nodiscard]] std::optional<Terms> terms_for(const RegionKey& region,
                                               const LargeAreas& large_areas) const;
  /// One bit for each window that sees a large area with this box.
  [[nodiscard]] std::uint32_t windows_near(const ProjectedBox& box) const;

  auto operator<=>(const Interest&) const = default;
};

/// A client, as far as it matters for who hears an event.
struct EventWatcher {
  ClientId client = 0;
  Teams teams = 0;
  std::span<const Window> windows;
};

/// Only the tick thread changes it, and its const calls may run side by side. The world and the
/// placements must outlive it.
class InterestResolver {
 public:
  InterestResolver(World& world, const Placements& placements, Grid grid, double max_view);

  /// Finds the spectators' seat. Call it after each capture.
  void refresh();

  /// With no entity, the client has no seat of its own any more.
  void seat(ClientId client, Entity entity);
  [[nodiscard]] Clearance clearance_of(ClientId client, const ViewRequest& request) const;
  [[nodiscard]] std::uint64_t input_tick_of(const Clearance& clearance) const;

  /// A view that follows an entity is moved to it, so that it stays there once the entity is gone.
  /// `previous` keeps a view that hovers from changing its cells.
  void resolve(ClientId client, ViewRequest& request, const Interest& previous,
               Interest& interest) const;
  /// What a client's movers are chosen by: the centre of its first view that has one, or else its
  /// seat's position. The request must have been resolved.
  [[nodiscard]] GroundPoint focus_of(const ViewRequest& request, const Clearance& clearance) const;

 private:
  void follow(ResolvedView& resolved) const;
  void restrict(ResolvedView& resolved, const ViewLimit& limit) const;
  [[nodiscard]] Window window_of(const ResolvedView& resolved, const Window* previous) const;

  const World* world_;
  const Placements* placements_;
  Grid grid_;
  double max_view_;
  detail::ComponentId granted_view_;
  /// None if the world has no Spectators component.
  std::optional<detail::Selection> selection_;
  Entity spectators_;
  std::unordered_map<ClientId, Entity> seats_;
};

}  // namespace orrery::server
