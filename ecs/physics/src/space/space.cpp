#include "space/space.hpp"

#include <orrery/ecs/logger.hpp>
#include <orrery/ecs/transform.hpp>

#include "geometry/fingerprint.hpp"
#include "space/validation.hpp"

namespace orrery::physics::detail {
namespace {

namespace built_in = core::built_in;

template <class T>
T value_or_default(core::Location where, core::ComponentId component) {
  const T* value = value_at<const T>(where, component);
  return value != nullptr ? *value : T{};
}

Pose pose_at(core::Location where) {
  if (!where.has(built_in::parent)) {
    return {value_or_default<Position>(where, built_in::position),
            value_or_default<Rotation>(where, built_in::rotation)};
  }
  const auto matrix = value_or_default<LocalToWorld>(where, built_in::local_to_world);
  return {matrix.position(), look_rotation(matrix.column(2), matrix.column(1))};
}

}  // namespace

ComponentIds::ComponentIds(core::Registry& registry)
    : collider(registry.id_of(component_type<Collider>)),
      parts(registry.id_of(component_type<ColliderPart>)),
      body(registry.id_of(component_type<RigidBody>)),
      character(registry.id_of(component_type<Character>)) {}

Space::Space(World& world)
    : ids(world.storage().registry()),
      world_(&world),
      assets_(&world.extension<core::AssetStore>()),
      tracker_(world.storage(), {.any = {{ids.collider, ids.body, ids.character}}}) {}

void Space::refresh() {
  if (const auto changes = tracker_.advance()) {
    note_log(*changes);
    note_writes();
  } else {
    history_lost = true;
    proxies.each([this](const Proxy& proxy) { reshaped_.insert(proxy.entity.index()); });
    for (const core::Rows& rows : tracker_.all_rows()) {
      for (const Entity entity : rows.entities()) {
        reshaped_.insert(entity.index());
      }
    }
  }
  // The latest loop may be the caller's, and have more to write.
  version_ = std::max<std::uint64_t>(world_->storage().loop_version(), 1) - 1;

  for (const std::uint32_t index : reshaped_.list()) {
    unread_.insert(index);
  }
  for (const std::uint32_t index : unread_.list()) {
    read(index);
    touched.insert(index);
  }
  unread_.clear();
  reshaped_.clear();
  solids.commit();
  triggers.commit();
}

void Space::skip_writes() { version_ = world_->storage().next_loop_version() - 1; }

void Space::note_log(std::span<const core::Change> changes) {
  const core::EntityTable& entities = world_->storage().entities();
  for (const auto& [entity, kind, component] : changes) {
    if (proxies.slot_of(entity.index()) == no_slot) {
      const core::Location where = entities.locate(entity);
      if (where.chunk != nullptr && tracker_.selection().matches(*where.chunk->archetype)) {
        unread_.insert(entity.index());
      } else if (kind == core::ChangeKind::destroyed && !reported_.empty()) {
        reported_.erase({entity, "physics"});
      }
    } else if (kind != core::ChangeKind::written || component == ids.collider ||
               component == ids.parts || component == built_in::scale ||
               component == built_in::parent ||
               world_->storage().registry().types()[component]->shared) {
      reshaped_.insert(entity.index());
    } else if (component == ids.body || component == built_in::position ||
               component == built_in::rotation || component == built_in::local_to_world) {
      unread_.insert(entity.index());
    }
  }
}

void Space::note_writes() {
  for (const core::Rows& chunk : tracker_.all_rows()) {
    const auto note = [&](core::ComponentId component, IndexSet& set) {
      core::ChangeTracker::each_written(chunk, component, version_, [&](const core::Rows& rows) {
        for (const Entity entity : rows.entities()) {
          set.insert(entity.index());
        }
      });
    };
    note(ids.collider, reshaped_);
    note(ids.parts, reshaped_);
    note(ids.body, unread_);
    if (chunk.chunk->archetype->has(built_in::parent)) {
      note(built_in::local_to_world, unread_);
    } else {
      note(built_in::position, unread_);
      note(built_in::rotation, unread_);
      note(built_in::scale, reshaped_);
    }
  }
}

void Space::read(std::uint32_t index) {
  const core::EntityTable& entities = world_->storage().entities();
  const Entity entity = entities.at(index);
  const core::Location where = entities.locate(entity);
  if (where.chunk == nullptr || !tracker_.selection().matches(*where.chunk->archetype)) {
    drop(index);
    return;
  }
  if (find(entity) == nullptr) {
    drop(index);
    proxies.insert(index);
  }
  const std::uint32_t slot = proxies.slot_of(index);
  Proxy& proxy = proxies.in_slot(slot);
  const auto* body = value_at<const RigidBody>(where, ids.body);
  const std::pair before(proxy.fingerprint, proxy.box);
  const bool was_level = proxy.is_level();
  const Pose last = proxy.pose;
  try {
    const Pose pose = pose_at(where);
    check_pose(pose.position, pose.rotation);
    if (body != nullptr) {
      check_body(*body);
    }
    if (!proxy.entity || reshaped_.contains(index) || proxy.has_parent ||
        proxy.motion != motion_of(body)) {
      proxy.entity = entity;
      proxy.motion = motion_of(body);
      read_shape(proxy, where);
    }
    proxy.place(pose.position, pose.rotation);
  } catch (const Error& error) {
    level_revision += was_level ? 1U : 0U;
    drop(index);
    report(entity, "physics", error.what());
    return;
  }
  if ((was_level || proxy.is_level()) &&
      (!was_level || reshaped_.contains(index) || before.first != proxy.fingerprint ||
       last.position != proxy.pose.position || last.rotation != proxy.pose.rotation)) {
    ++level_revision;
  }
  reported_.erase({entity, "physics"});
  if (before != std::pair(proxy.fingerprint, proxy.box)) {
    (proxy.trigger ? solids : triggers).remove(slot);
    if (proxy.layers == 0) {
      boxes_like(proxy).remove(slot);
    } else {
      boxes_like(proxy).set(slot, proxy.box, body != nullptr && !body->asleep);
    }
  }
}

void Space::read_shape(Proxy& proxy, core::Location where) const {
  const auto collider = value_or_default<Collider>(where, ids.collider);
  check_material(collider);
  const core::Elements parts = where.elements(ids.parts);
  proxy.shape = Shape(collider, {reinterpret_cast<const ColliderPart*>(parts.bytes), parts.count},
                      scale_of(where), assets_for(where.chunk));
  if (proxy.motion == Motion::kinematic) {
    proxy.shape.turn_about_origin();
  }
  const bool on = where.enabled(ids.collider);
  proxy.layers = on ? collider.layers : 0;
  proxy.mask = on ? collider.mask : 0;
  proxy.trigger = collider.trigger;
  proxy.friction = collider.friction;
  proxy.restitution = collider.restitution;
  proxy.character = where.has(ids.character);
  proxy.has_parent = where.has(built_in::parent);
  check_roles(proxy);
  proxy.fingerprint = Fingerprint()
                          .add(proxy.shape.fingerprint(), proxy.layers, proxy.mask, proxy.trigger,
                               proxy.friction, proxy.restitution, proxy.character, proxy.motion)
                          .value();
}

void Space::drop(std::uint32_t index) {
  if (const std::uint32_t slot = proxies.slot_of(index); slot != no_slot) {
    level_revision += proxies.in_slot(slot).is_level() ? 1U : 0U;
    solids.remove(slot);
    triggers.remove(slot);
    proxies.erase(index);
  }
}

void Space::report(Entity entity, std::string_view what, const std::string& fault) {
  constexpr std::size_t max_remembered = 100'000;
  if (reported_.size() > max_remembered) {
    reported_.clear();
  }
  if (std::string& last = reported_[{entity, what}]; last != fault) {
    last = fault;
    Logger(*world_, what, entity).error("it is left out, because {}", fault);
  }
}

Vec3 Space::scale_of(core::Location where) {
  if (!where.has(built_in::parent)) {
    const auto scale = value_or_default<Scale>(where, built_in::scale);
    return {scale.x, scale.y, scale.z};
  }
  const auto matrix = value_or_default<LocalToWorld>(where, built_in::local_to_world);
  const Mat3 axes{matrix.column(0), matrix.column(1), matrix.column(2)};
  // Rounded, so that a parent that only turns does not seem to change its child's shape.
  const auto rounded = [](const Vec3& axis) {
    return std::bit_cast<float>((std::bit_cast<std::uint32_t>(length(axis)) + 0x20) & ~0x3fU);
  };
  const float mirror = dot(axes.x, cross(axes.y, axes.z)) < 0 ? -1 : 1;
  return {mirror * rounded(axes.x), rounded(axes.y), rounded(axes.z)};
}

AssetFinder Space::assets_for(core::Chunk* chunk) const {
  return [this, chunk](const core::AssetKind& kind, std::string_view name) {
    return assets_->get(kind, name).value_for(*world_, chunk);
  };
}

Entity Space::root_of(Entity entity) const {
  const core::EntityTable& entities = world_->storage().entities();
  for (core::Location where = entities.locate(entity);
       where.chunk != nullptr && where.has(built_in::parent); where = entities.locate(entity)) {
    entity = value_at<const Parent>(where, built_in::parent)->entity;
  }
  return entity;
}

}  // namespace orrery::physics::detail
