#include "predicted_world.hpp"

#include <algorithm>
#include <utility>

#include <orrery/ecs/asset_name.hpp>
#include <orrery/ecs/detail/resources.hpp>
#include <orrery/ecs/player.hpp>
#include <orrery/ecs/transform.hpp>

namespace orrery::prediction {
namespace {

void stand_in() {}

// The other systems keep their places, because the predicted ones may be ordered through them.
Module predicted_part_of(Module module) {
  detail::ModuleContents& contents = module.contents();
  const auto predicted = contents.attached<detail::PredictedSystem>();
  const auto is_unknown = [&](const std::string& name) {
    return std::ranges::count(contents.entries, name, &detail::SystemDefinition::name) == 0;
  };
  for (detail::SystemDefinition& entry : contents.entries) {
    std::erase_if(entry.after, is_unknown);
    std::erase_if(entry.before, is_unknown);
    entry.on_create = entry.on_start = entry.on_stop = entry.on_destroy = nullptr;
    if (entry.make != nullptr &&
        std::ranges::count(predicted, entry.make, &detail::PredictedSystem::make) == 0) {
      entry.make = detail::factory_for<stand_in>(stand_in);
      entry.enabled = false;
    }
  }
  contents.components.clear();
  return module;
}

// A system would run without it, or not at all, and the player would be corrected for no clear
// reason.
void refuse_what_clients_lack(const World& world, const Module& module,
                              const PredictionCodec& codec) {
  const auto intakes = module.contents().attached<detail::Intake>();
  const auto types = world.storage().registry().types();
  for (const ComponentType* type : types.subspan(detail::built_in::local_to_world + 1)) {
    const bool is_input = std::ranges::any_of(intakes, [&](const detail::Intake* intake) {
      return intake->type == type && intake->kind == detail::Intake::Kind::input;
    });
    // Each query of physics looks for bodies, and takes a collider that has none as it stands.
    if (!is_input && type != &component_type<Player> && type->name != "RigidBody" &&
        std::ranges::count(codec.kinds(), type, &PredictionCodec::Kind::type) == 0) {
      throw Error("a predicted system takes " + std::string(type->name) +
                  ", which clients lack: name it in the Prediction's components or scenery, or "
                  "accept it as an input in the same file");
    }
  }
  for (const detail::Resources::Slot& slot : world.resources().slots()) {
    if (!slot.type->is_cache()) {
      throw Error("a predicted system takes the resource " + std::string(slot.type->name) +
                  ", which clients lack: keep what it needs in components");
    }
  }
}

bool is_sure_to_reach(const detail::Recipients& to, Entity player) {
  using Kind = detail::Recipients::Kind;
  return to.kind == Kind::all || to.kind == Kind::area ||
         (to.kind == Kind::player && to.player == player);
}

}  // namespace

PredictedWorld::PredictedWorld(const Module& module, const PredictionCodec& codec,
                               unsigned tick_rate, const Assets& assets)
    : codec_(&codec), world_({.tick_rate = tick_rate}) {
  for (const auto& [name, bytes] : assets) {
    add_asset(world_, name, bytes);
  }
  schedule_ = std::make_unique<Schedule>(world_, pool_, predicted_part_of(module));
  refuse_what_clients_lack(world_, module, codec);
  for (const PredictionCodec::Kind& kind : codec.kinds()) {
    world_.storage().registry().id_of(*kind.type);
  }
}

bool PredictedWorld::change_scenery(Records changes) {
  for (auto& [entity, record] : changes) {
    stale_.insert(entity);
    if (record.empty()) {
      scenery_.erase(entity);
    } else {
      scenery_[entity] = std::move(record);
      highest_ = entity.index() > highest_.index() ? entity : highest_;
    }
  }
  if (scenery_.size() > detail::max_scenery_entities) {
    throw Error("the server sent more scenery than it may");
  }
  if (!mirror_.has_room_for(highest_)) {
    return false;
  }
  put_all({});
  return true;
}

void PredictedWorld::restore(std::uint64_t tick, Entity player, const Records& owned) {
  tick_ = tick;
  player_ = player;
  for (const Entity entity : std::exchange(owned_, {})) {
    if (!owned.contains(entity)) {
      mirror_.erase(entity);
      stale_.insert(entity);
    }
  }
  for (const auto& [entity, record] : owned) {
    owned_.insert(entity);
    highest_ = entity.index() > highest_.index() ? entity : highest_;
  }
  mirror_.make_room_for(highest_);
  put_all(owned);
  if (world_.alive(player)) {
    world_.add(player, Player{.account = {}, .connected = true});
  }
}

void PredictedWorld::put_all(const Records& owned) {
  std::vector<std::pair<Entity, Parent>> children;
  const auto put_one = [&](Entity entity, const Record& record) {
    if (const Entity parent = put(entity, record)) {
      children.emplace_back(entity, Parent{parent});
    }
  };
  const std::set<Entity> stale = std::exchange(stale_, {});
  // Those that go are first, because a singleton may have passed from one of them to another.
  for (const Entity entity : stale) {
    if (!scenery_.contains(entity) && !owned_.contains(entity)) {
      mirror_.erase(entity);
    }
  }
  for (const Entity entity : stale) {
    if (const auto found = scenery_.find(entity);
        found != scenery_.end() && !owned_.contains(entity)) {
      put_one(entity, found->second);
    }
  }
  for (const auto& [entity, record] : owned) {
    put_one(entity, record);
  }
  for (const auto& [child, parent] : children) {
    // Its place means nothing without its parent, so it waits for that.
    if (world_.storage().add(child, {&component_type<Parent>, &parent}) != detail::Outcome::done &&
        !owned_.contains(child)) {
      mirror_.erase(child);
      stale_.insert(child);
    }
  }
}

Entity PredictedWorld::put(Entity entity, const Record& record) {
  detail::Storage& storage = world_.storage();
  const std::vector<PredictionCodec::Value> values = codec_->unpack(record);
  mirror_.place(entity);
  Entity parent;
  for (auto value = values.begin(); const PredictionCodec::Kind& kind : codec_->kinds()) {
    if (value == values.end() || value->kind != &kind) {
      storage.remove(entity, *kind.type);
      continue;
    }
    if (kind.type == &component_type<Parent>) {
      parent = detail::load<Entity>(value->bytes.data());
    } else {
      storage.add(entity, {kind.type, value->bytes.data(), value->count});
    }
    if (kind.type->enableable) {
      storage.set_enabled(entity, *kind.type, value->enabled);
    }
    ++value;
  }
  storage.remove(entity, component_type<Disabled>);
  return parent;
}

Records PredictedWorld::step(std::span<const TypedValue> inputs, std::vector<TypedValue>& effects) {
  put_all({});
  for (const TypedValue& input : inputs) {
    world_.storage().add(player_, {input.type, input.bytes.data()});
  }
  mirror_.prepare_tick(tick_++);
  tracker_.advance();
  schedule_->tick();
  events_->drain([&](const detail::EventLog::Header& header, const std::byte* value) {
    if (is_sure_to_reach(header.to, player_)) {
      effects.push_back({header.type, {value, value + header.type->size}});
    }
  });

  for (const Entity entity : mirror_.own_entities()) {
    owned_.insert(entity);
  }
  Records owned;
  for (const Entity entity : std::exchange(owned_, {})) {
    if (is_owned(entity) && owned.size() < detail::max_predicted_entities) {
      owned_.insert(entity);
      owned[entity] = codec_->pack(world_.storage(), entity, detail::PredictedUse::owned);
    } else {
      mirror_.erase(entity);
    }
  }
  note_changed_scenery();
  return owned;
}

void PredictedWorld::note_changed_scenery() {
  const auto note = [this](Entity entity) {
    if (scenery_.contains(entity)) {
      stale_.insert(entity);
    }
  };
  if (const auto changes = tracker_.advance()) {
    for (const detail::Change& change : *changes) {
      if (change.component != detail::built_in::local_to_world) {
        note(change.entity);
      }
    }
  } else {
    for (const auto& [entity, record] : scenery_) {
      stale_.insert(entity);
    }
  }
  for (const PredictionCodec::Kind& kind : codec_->kinds()) {
    const detail::ComponentId component = world_.storage().registry().find(*kind.type);
    for (const detail::Rows& rows : tracker_.written_rows(component)) {
      std::ranges::for_each(rows.entities(), note);
    }
  }
}

bool PredictedWorld::is_owned(Entity entity) const {
  const auto* owner = world_.find<Owner>(entity);
  const bool marked = owner != nullptr && owner->player == player_ && world_.has<Predicted>(entity);
  return world_.alive(entity) && (entity == player_ || marked) && !world_.has<Disabled>(entity) &&
         !world_.has<Prefab>(entity) && !world_.has<Destroyed>(entity);
}

}  // namespace orrery::prediction
