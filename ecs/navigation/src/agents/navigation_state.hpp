// What navigation keeps from tick to tick outside components. It is a resource, so a restored world
// goes on with the same fields, budgets and turns.
#pragma once

#include <string_view>

#include "agents/wayfinding.hpp"
#include "ground/footprint.hpp"

namespace orrery::navigation::detail {

/// A flow field, with whose it is and when it is due to be built again.
struct SharedField {
  [[nodiscard]] bool serves(const Wayfinding& way, const Ground& own) const {
    return in_use && ground == own.id && target == way.target &&
           (target || flow.goal.node == way.goal.node);
  }

  bool in_use = false;
  std::uint32_t ground = 0;
  /// That of one of its agents, by which the ground is found.
  float radius = 0;
  /// If there is one, the goal is where that was when the build began.
  Entity target{};
  /// The goal of its next build.
  Place wanted{};
  /// How far its furthest agent has been, and the nodes that it takes to serve that one.
  float reach = 0;
  std::uint64_t size = 0;
  /// Its goal is known, but its first build has not begun or not ended.
  bool is_new = true;
  /// The ground, the goal or the reach has changed since its last build began.
  bool outdated = true;
  /// The build that is under way is for such a change.
  bool urgent = false;
  /// Seconds since its last build began.
  float age = 0;
  FlowField flow{};
};

struct NavigationState {
  static constexpr std::string_view resource = "navigation";
  static constexpr unsigned version = 1;
  static constexpr std::size_t max_fields = 64;

  void save(ByteWriter& out) const;
  void load(ByteReader& in, unsigned saved_version);

  std::uint64_t steps = 0;
  /// The ground as the last step saw it, from which the next tells what has changed. The cache
  /// could not, because a restored world's has seen nothing.
  std::vector<Patch> patches;
  std::uint64_t ground_fingerprint = 0;

  /// The last that was searched for. The next search is for the one after it.
  Entity served{};
  /// Nodes that were visited beyond the budget, and that the next ticks pay for.
  std::uint64_t search_debt = 0;
  std::uint64_t field_debt = 0;

  std::vector<SharedField> fields;
  Congestion congestion;
};

}  // namespace orrery::navigation::detail
