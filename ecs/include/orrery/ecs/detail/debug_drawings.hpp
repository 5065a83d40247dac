// Where each system's latest debug drawing is kept, for as long as somebody watches the world.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <orrery/ecs/detail/debug_drawing.hpp>
#include <orrery/ecs/detail/extension.hpp>

namespace orrery {
class Module;
}

namespace orrery::detail {

/// Only the tick thread uses it.
class DebugDrawings final : public Extension {
 public:
  /// One for each system that takes DebugDraw.
  struct Layer {
    unsigned lanes;
    /// Null unless the system has run since the watch began.
    std::shared_ptr<DebugDrawing> drawing{};
    std::uint64_t tick = 0;
    /// Another thread may be reading the drawing, so the next run needs a new one.
    bool lent = false;
  };

  struct Watch {
    Vec3 focus;
    /// The first tick that is drawn.
    std::uint64_t since;
  };

  struct Current {
    std::string system;
    /// It never changes. It is null if the system has nothing to show.
    std::shared_ptr<const DebugDrawing> drawing;
  };

  explicit DebugDrawings(World& world) : world_(&world) {}

  /// The layer lasts while the system holds it.
  std::shared_ptr<Layer> open(std::string_view system, unsigned lanes);
  void begin_run(Layer& layer) const;

  // Between ticks.
  /// Begins a watch, or moves its focus.
  void watch(const Vec3& focus);
  /// Frees all that was drawn.
  void stop_watching();
  [[nodiscard]] const std::optional<Watch>& watching() const { return watch_; }
  /// Those that take DebugDraw, in the order of their names.
  [[nodiscard]] std::vector<std::string_view> systems() const;
  /// One for each of those. The module is the schedule's.
  std::vector<Current> lend(const Module& module);

 private:
  World* world_;
  std::optional<Watch> watch_;
  std::map<std::string, std::weak_ptr<Layer>, std::less<>> layers_;
};

}  // namespace orrery::detail
