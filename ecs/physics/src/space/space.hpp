// The cache of a world's colliders: a proxy for each, and the trees that find them. After `refresh`
// it answers exactly as one would that was built from the world just then. Its cost follows what
// has changed.
//
// An entity whose values physics cannot take has no proxy, so it touches nothing and stays put.
#pragma once

#include <map>
#include <string>

#include <orrery/ecs/detail/change_tracker.hpp>
#include <orrery/ecs/world.hpp>

#include "space/broad_phase.hpp"
#include "space/entity_map.hpp"
#include "space/proxy.hpp"

namespace orrery::physics::detail {

/// The ids of physics' components in one world.
struct ComponentIds {
  explicit ComponentIds(core::Registry& registry);

  core::ComponentId collider;
  core::ComponentId parts;
  core::ComponentId body;
  core::ComponentId character;
};

/// Null if the entity there lacks the component.
template <class T>
T* value_at(core::Location where, core::ComponentId component) {
  T* array = reinterpret_cast<T*>(where.chunk->array_of(component));
  return array != nullptr ? array + where.row : nullptr;
}

class Space {
 public:
  /// It is empty until it is refreshed, by when a server has a log for what is left out.
  explicit Space(World& world);

  void refresh();

  /// Null unless the entity is alive, and physics takes it.
  [[nodiscard]] const Proxy* find(Entity entity) const {
    const Proxy* proxy = proxies.find(entity.index());
    return proxy != nullptr && proxy->entity == entity ? proxy : nullptr;
  }
  /// Whether their layers and masks agree, and they are not of one hierarchy.
  [[nodiscard]] bool may_touch(const Proxy& a, const Proxy& b) const {
    return (a.layers & b.mask) != 0 && (b.layers & a.mask) != 0 && &a != &b &&
           !((a.has_parent || b.has_parent) && root_of(a.entity) == root_of(b.entity));
  }
  [[nodiscard]] Entity root_of(Entity entity) const;
  /// Finds the assets of the sub-scene that these rows are in, or with no chunk, of the scene.
  [[nodiscard]] AssetFinder assets_for(core::Chunk* chunk) const;
  [[nodiscard]] static Vec3 scale_of(core::Location where);
  [[nodiscard]] BroadPhase& boxes_like(const Proxy& proxy) {
    return proxy.trigger ? triggers : solids;
  }

  // For the step, which keeps the proxies of what it moves up to date itself.
  /// Skips what has been written since the last refresh, but for what `look_again` names.
  void skip_writes();
  void look_again(std::uint32_t index) { unread_.insert(index); }
  /// Logs what is wrong with an entity, unless that was the last thing logged for it.
  void report(Entity entity, std::string_view what, const std::string& fault);

  const ComponentIds ids;
  EntityMap<Proxy> proxies;
  /// Their ids are the proxies' slots. One that is in no layer is in neither.
  BroadPhase solids;
  BroadPhase triggers;
  /// The entities that may have changed since the step last cleared this.
  IndexSet touched;
  /// Any entity may have gone since the step last cleared this.
  bool history_lost = true;
  std::uint64_t level_revision = 1;

 private:
  void note_log(std::span<const core::Change> changes);
  void note_writes();
  void read(std::uint32_t index);
  void read_shape(Proxy& proxy, core::Location where) const;
  void drop(std::uint32_t index);

  World* world_;
  const core::AssetStore* assets_;
  core::ChangeTracker tracker_;
  /// Rows with a later version have not been read.
  std::uint64_t version_ = 0;
  IndexSet unread_;
  /// Those of them whose shapes may have changed too.
  IndexSet reshaped_;
  std::map<std::pair<Entity, std::string_view>, std::string> reported_;
};

}  // namespace orrery::physics::detail
