#include "scene/scene_edits.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <orrery/ecs/transform.hpp>

#include "base/input_error.hpp"
#include "scene/body_edits.hpp"
#include "scene/populate.hpp"

namespace orrery::server {
namespace {

/// What has become of one component of one of the scene's entities. Its bytes name real entities.
struct PartEdit {
  const ComponentType* type;
  // Null if the entity does not have it in that version.
  const Blueprint::Part* before;
  const Blueprint::Part* after;
  std::vector<std::byte> old_bytes{};
  std::vector<std::byte> new_bytes{};
};

// Padding may hold anything.
bool same_values(const detail::Registry& registry, const ComponentType& type,
                 std::span<const std::byte> a, std::span<const std::byte> b) {
  const auto packed = [&](std::span<const std::byte> values) {
    std::string fields;
    for (std::size_t at = 0; at < values.size() && type.size != 0; at += type.size) {
      registry.pack(registry.find(type), &values[at], fields);
    }
    return fields;
  };
  return a.size() == b.size() && packed(a) == packed(b);
}

class SceneEditor {
 public:
  SceneEditor(World& world, const Blueprint& before, const Blueprint& after, SceneEntities& made)
      : world_(&world), before_(&before), after_(&after), made_(&made) {
    for (const std::uint64_t key : before.keys) {
      const auto found = made.find(key);
      old_places_[key] = old_real_.size();
      old_real_.push_back(found != made.end() && !found->second.empty() ? found->second.front()
                                                                        : Entity{});
    }
  }

  EditCounts run(Random random) {
    destroy_what_is_gone();
    create_what_is_new();
    for (std::size_t index = 0; index < real_.size(); ++index) {
      edits_.push_back(edits_of(index));
    }
    // Removals go first, so that a singleton can move to another entity.
    for (std::size_t index = 0; index < real_.size(); ++index) {
      remove_parts(real_[index], edits_[index]);
    }
    BodyEdits bodies(*world_, *after_, real_);
    for (std::size_t index = 0; index < real_.size(); ++index) {
      const bool written = write_parts(real_[index], edits_[index]);
      counts_.changed += written && old_places_.contains(after_->keys[index]) ? 1U : 0U;
      for (const PartEdit& edit : edits_[index]) {
        bodies.note(index, *edit.type, edit.old_bytes, edit.new_bytes);
      }
    }
    bodies.restart();
    for (std::size_t index = 0; index < after_->spawners.size(); ++index) {
      update_copies(after_->spawners[index], bodies, random.fork(index));
    }
    return counts_;
  }

 private:
  [[nodiscard]] const detail::Registry& registry() const { return world_->storage().registry(); }
  [[nodiscard]] bool living(Entity entity) const {
    return world_->alive(entity) && !world_->has<Destroyed>(entity);
  }

  void destroy(std::span<const Entity> entities) {
    counts_.destroyed += static_cast<std::size_t>(
        std::ranges::count_if(entities, [this](Entity entity) { return living(entity); }));
    for (const Entity entity : entities) {
      world_->storage().destroy(entity);
    }
  }

  void destroy_what_is_gone() {
    std::set<std::uint64_t> kept(after_->keys.begin(), after_->keys.end());
    for (const Blueprint::Spawner& spawner : after_->spawners) {
      kept.insert(spawner.key);
    }
    std::vector<Entity> gone;
    for (auto entry = made_->begin(); entry != made_->end();) {
      if (kept.contains(entry->first)) {
        ++entry;
      } else {
        gone.insert(gone.end(), entry->second.begin(), entry->second.end());
        entry = made_->erase(entry);
      }
    }
    destroy(gone);
  }

  void create_what_is_new() {
    for (const std::uint64_t key : after_->keys) {
      std::vector<Entity>& own = (*made_)[key];
      if (own.empty()) {
        own.push_back(world_->create());
        old_places_.erase(key);
        ++counts_.created;
      }
      real_.push_back(own.front());
    }
  }

  [[nodiscard]] std::vector<PartEdit> edits_of(std::size_t entity) const {
    const auto place = old_places_.find(after_->keys[entity]);
    const bool existed = place != old_places_.end();
    std::vector<PartEdit> edits;
    for (const Blueprint::Part& part : after_->entities[entity]) {
      PartEdit edit{part.type, existed ? before_->find(place->second, *part.type) : nullptr, &part};
      resolve(part, registry(), real_, edit.new_bytes);
      if (edit.before != nullptr) {
        resolve(*edit.before, registry(), old_real_, edit.old_bytes);
      }
      if (edit.before == nullptr || edit.before->enabled != part.enabled ||
          !same_values(registry(), *part.type, edit.old_bytes, edit.new_bytes)) {
        edits.push_back(std::move(edit));
      }
    }
    if (existed) {
      for (const Blueprint::Part& part : before_->entities[place->second]) {
        if (after_->find(entity, *part.type) == nullptr) {
          edits.push_back({part.type, &part, nullptr});
        }
      }
    }
    return edits;
  }

  void remove_parts(Entity entity, std::span<const PartEdit> edits) {
    for (const PartEdit& edit : edits) {
      if (edit.after == nullptr && living(entity)) {
        world_->storage().remove(entity, *edit.type);
      }
    }
  }

  /// Returns false if there was nothing to do. What the game has destroyed stays destroyed.
  bool write_parts(Entity entity, std::span<const PartEdit> edits) {
    if (!living(entity)) {
      return false;
    }
    for (const PartEdit& edit : edits) {
      if (edit.after != nullptr) {
        write_part(entity, edit);
      }
    }
    return !edits.empty();
  }

  void write_part(Entity entity, const PartEdit& edit) {
    detail::Storage& storage = world_->storage();
    const ComponentType& type = *edit.type;
    const std::byte* present = storage.find(entity, type);
    // The game has taken it away.
    if (edit.before != nullptr && present == nullptr) {
      return;
    }
    const bool switched = edit.after->enabled != (edit.before == nullptr || edit.before->enabled);
    const bool enabled = switched || present == nullptr
                             ? edit.after->enabled
                             : storage.entities().locate(entity).enabled(registry().find(type));
    const std::vector<std::byte> bytes =
        edit.before != nullptr && !type.buffer ? patched(present, edit) : edit.new_bytes;
    try {
      const detail::Outcome outcome =
          storage.add(entity, {&type, bytes.data(), edit.after->count()});
      if (outcome != detail::Outcome::done) {
        detail::refuse(outcome, entity, &type);
      }
    } catch (const Error& error) {
      fail_at(edit.after->place.empty() ? after_->place : edit.after->place, error.what());
    }
    if (type.enableable) {
      storage.set_enabled(entity, type, enabled);
    }
  }

  /// The value that the entity has, with the fields that were edited.
  [[nodiscard]] std::vector<std::byte> patched(const std::byte* present,
                                               const PartEdit& edit) const {
    // Part of one quaternion and part of another is no rotation.
    if (edit.type == &component_type<Rotation>) {
      return edit.new_bytes;
    }
    std::vector<std::byte> bytes(present, present + edit.type->size);
    for (const detail::Leaf& leaf : registry().leaves(registry().find(*edit.type))) {
      const std::byte* field = &edit.new_bytes[leaf.offset];
      if (std::memcmp(field, &edit.old_bytes[leaf.offset], leaf.type->size) != 0) {
        std::memcpy(&bytes[leaf.offset], field, leaf.type->size);
      }
    }
    return bytes;
  }

  void update_copies(const Blueprint::Spawner& spawner, const BodyEdits& bodies, Random random) {
    std::vector<Entity>& copies = (*made_)[spawner.key];
    if (can_keep_copies(spawner) && !bodies.outdates(spawner)) {
      const std::vector<PartEdit>& edits = edits_[spawner.prefab.index()];
      for (const Entity copy : copies) {
        remove_parts(copy, edits);
        counts_.changed += write_parts(copy, edits) ? 1U : 0U;
      }
      return;
    }
    destroy(std::exchange(copies, {}));
    if (living(real_[spawner.prefab.index()]) &&
        (!spawner.parent || living(real_[spawner.parent.index()]))) {
      spawn_copies(*world_, spawner, real_, random, [&](Entity copy) { copies.push_back(copy); });
      counts_.created += copies.size();
    }
  }

  // A copy has its own place, its own children, and references to those.
  [[nodiscard]] bool can_keep_copies(const Blueprint::Spawner& spawner) const {
    const auto old = std::ranges::find(before_->spawners, spawner.key, &Blueprint::Spawner::key);
    const auto is_personal = [this](const PartEdit& edit) {
      return edit.type == &component_type<Position> || changes_references(edit);
    };
    const std::size_t prefab = spawner.prefab.index();
    return old != before_->spawners.end() && old_places_.contains(after_->keys[prefab]) &&
           old->layout == spawner.layout &&
           (old->parent ? old_real_[old->parent.index()] : Entity{}) ==
               (spawner.parent ? real_[spawner.parent.index()] : Entity{}) &&
           std::ranges::none_of(edits_[prefab], is_personal) && !has_edited_members(prefab);
  }

  [[nodiscard]] bool changes_references(const PartEdit& edit) const {
    const auto named = [](const std::vector<std::byte>& bytes, std::size_t offset) {
      return bytes.empty() ? Entity{} : detail::load<Entity>(&bytes[offset]);
    };
    return std::ranges::any_of(
        registry().references(registry().find(*edit.type)), [&](std::size_t offset) {
          return edit.type->buffer ||
                 named(edit.old_bytes, offset) != named(edit.new_bytes, offset);
        });
  }

  [[nodiscard]] bool has_edited_members(std::size_t prefab) const {
    std::set<std::size_t> seen{prefab};
    for (std::vector<std::size_t> open{prefab}; !open.empty();) {
      const Blueprint::Part* links = after_->find(open.back(), component_type<Linked>);
      open.pop_back();
      for (std::size_t link = 0; links != nullptr && link < links->count(); ++link) {
        const Entity member = detail::load<Linked>(&links->bytes[link * sizeof(Linked)]).entity;
        if (member && seen.insert(member.index()).second) {
          open.push_back(member.index());
        }
      }
    }
    return std::ranges::any_of(
        seen, [&](std::size_t member) { return member != prefab && !edits_[member].empty(); });
  }

  World* world_;
  const Blueprint* before_;
  const Blueprint* after_;
  SceneEntities* made_;
  /// By key: where the old version has it.
  std::map<std::uint64_t, std::size_t> old_places_;
  // By stand-in.
  std::vector<Entity> old_real_;
  std::vector<Entity> real_;
  std::vector<std::vector<PartEdit>> edits_;
  EditCounts counts_;
};

}  // namespace

bool same_contents(const Blueprint& a, const Blueprint& b, const detail::Registry& registry) {
  const auto same_part = [&](const Blueprint::Part& one, const Blueprint::Part& other) {
    return one.type == other.type && one.enabled == other.enabled &&
           same_values(registry, *one.type, one.bytes, other.bytes);
  };
  const auto same_entity = [&](const auto& one, const auto& other) {
    return std::ranges::equal(one, other, same_part);
  };
  const auto same_spawner = [](const Blueprint::Spawner& one, const Blueprint::Spawner& other) {
    return one.prefab == other.prefab && one.parent == other.parent && one.layout == other.layout;
  };
  return std::ranges::equal(a.entities, b.entities, same_entity) &&
         std::ranges::equal(a.spawners, b.spawners, same_spawner);
}

EditCounts apply_edits(World& world, const Blueprint& before, const Blueprint& after,
                       SceneEntities& made, Random random) {
  return SceneEditor(world, before, after, made).run(random);
}

}  // namespace orrery::server
