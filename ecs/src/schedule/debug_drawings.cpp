#include <algorithm>
#include <utility>

#include <orrery/ecs/detail/debug_drawings.hpp>
#include <orrery/ecs/module.hpp>
#include <orrery/ecs/world.hpp>

namespace orrery::detail {
namespace {

/// The last tick up to `now` in which the system was due, or nothing if it is switched off.
std::optional<std::uint64_t> last_due_tick(const Module& module, std::string_view name,
                                           std::uint64_t now) {
  const auto& entries = module.contents().entries;
  std::uint64_t period = 1;
  for (auto entry = std::ranges::find(entries, name, &SystemDefinition::name);
       entry != entries.end();
       entry = std::ranges::find(entries, entry->group, &SystemDefinition::name)) {
    if (!entry->enabled) {
      return std::nullopt;
    }
    period *= entry->period;
  }
  return now - (now % period);
}

}  // namespace

std::shared_ptr<DebugDrawings::Layer> DebugDrawings::open(std::string_view system, unsigned lanes) {
  std::erase_if(layers_, [](const auto& named) { return named.second.expired(); });
  std::weak_ptr<Layer>& known = layers_[std::string(system)];
  if (std::shared_ptr<Layer> layer = known.lock()) {
    return layer;
  }
  auto layer = std::make_shared<Layer>(Layer{lanes});
  known = layer;
  return layer;
}

void DebugDrawings::begin_run(Layer& layer) const {
  if (!watch_) {
    return;
  }
  if (std::exchange(layer.lent, false) || !layer.drawing) {
    layer.drawing = std::make_shared<DebugDrawing>(layer.lanes);
  }
  layer.drawing->restart(watch_->focus);
  layer.tick = world_->time().tick;
}

void DebugDrawings::watch(const Vec3& focus) {
  watch_ = {focus, watch_ ? watch_->since : world_->time().tick + 1};
}

void DebugDrawings::stop_watching() {
  watch_.reset();
  for (const auto& [system, known] : layers_) {
    if (const std::shared_ptr<Layer> layer = known.lock()) {
      layer->drawing.reset();
    }
  }
}

std::vector<std::string_view> DebugDrawings::systems() const {
  std::vector<std::string_view> names;
  for (const auto& [system, known] : layers_) {
    if (!known.expired()) {
      names.emplace_back(system);
    }
  }
  return names;
}

std::vector<DebugDrawings::Current> DebugDrawings::lend(const Module& module) {
  std::vector<Current> current;
  for (const auto& [system, known] : layers_) {
    if (const std::shared_ptr<Layer> layer = known.lock()) {
      const bool shows = last_due_tick(module, system, world_->time().tick) == layer->tick;
      layer->lent |= shows;
      current.push_back({system, shows ? layer->drawing : nullptr});
    }
  }
  return current;
}

}  // namespace orrery::detail
