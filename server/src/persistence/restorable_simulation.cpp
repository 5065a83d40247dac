#include "persistence/restorable_simulation.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <orrery/ecs/detail/world_copy.hpp>

#include "base/input_error.hpp"
#include "base/log.hpp"
#include "persistence/upgrade.hpp"
#include "scene/bake.hpp"
#include "scene/scene_file.hpp"
#include "scene/scene_loader.hpp"
#include "simulation/entry_applier.hpp"

namespace orrery::server {
namespace {

// Only setting systems and handlers up tells which components and resources they use. That runs
// the systems' hooks, so it is done on a world that is thrown away.
void learn_types(World& world, const Module& module) {
  World scratch = world.clone();
  JobPool pool(1);
  const Schedule schedule(scratch, pool, module);
  const EntryApplier applier(scratch, module);
  for (const ComponentType* type : scratch.storage().registry().types()) {
    world.storage().registry().id_of(*type);
  }
  for (const detail::Resources::Slot& slot : scratch.resources().slots()) {
    if (!slot.type->is_cache()) {
      world.resources().declare(*slot.type);
    }
  }
}

/// Returns true if the systems are not the saved ones.
bool forget_old_systems(detail::SavedWorld& saved, const Module& module) {
  const auto removed = std::erase_if(saved.systems, [&](const detail::SavedSystem& system) {
    return std::ranges::count(module.contents().entries, system.name,
                              &detail::SystemDefinition::name) == 0;
  });
  const auto systems = std::ranges::count_if(
      module.contents().entries,
      [](const detail::SystemDefinition& own) { return own.make != nullptr; });
  return removed != 0 || systems != std::ssize(saved.systems);
}

std::set<std::string> names_of_assets(const Setup& setup) {
  std::set<std::string> names;
  for (const AssetHash& asset : setup.assets) {
    names.insert(asset.name);
  }
  return names;
}

}  // namespace

RestorableSimulation::RestorableSimulation(const Application& application,
                                           const OpenOptions& options)
    : setup_(std::make_unique<Setup>(new_setup(options))) {
  SimulationOptions starting = options.simulation;
  starting.scene_entities = options.watched ? &setup_->entities : nullptr;
  build(application, std::move(starting));
  note_switches(simulation_->schedule().module());
  reconcile_assets(*setup_, *simulation_, true);
}

RestorableSimulation::RestorableSimulation(const Application& application,
                                           const OpenOptions& options, Checkpoint checkpoint,
                                           Log& log)
    : setup_(std::make_unique<Setup>(std::move(checkpoint.setup))) {
  const Setup saved_scene{
      .overrides = setup_->overrides, .scene = setup_->scene, .sub_scenes = setup_->sub_scenes};
  const bool replaced = reconcile(*setup_, options, log);
  if (replaced) {
    change_ = "the scene has been replaced";
  }
  SimulationOptions restoring = options.simulation;
  if (!options.replace_scene) {
    restoring.saved_assets = names_of_assets(*setup_);
  }
  bool in_scene = !options.replace_scene;
  restoring.restore = [&](World& world, Module& module) {
    const bool outside = std::exchange(in_scene, false);
    restore(world, module, checkpoint, options, log);
    in_scene = outside;
  };
  try {
    build(application, std::move(restoring));
  } catch (const InputError& error) {
    throw InputError(std::string(error.what()) +
                     (in_scene ? " (this is the saved scene: use the program that saved it; "
                                 "--replace-scene takes another)"
                               : ""));
  }
  if (reconcile_assets(*setup_, *simulation_, options.replace_scene)) {
    change_ = "an asset has been replaced";
  }
  if (replaced && options.watched) {
    take_edits(saved_scene, options.simulation.built_in_scenes, log);
  }
  for (SavedTicket& saved : checkpoint.tickets) {
    simulation_->applier().tickets()[saved.player] = std::move(saved.ticket);
  }
}

void RestorableSimulation::build(const Application& application, SimulationOptions options) {
  options.world = setup_->world;
  options.overrides = setup_->overrides;
  simulation_ = std::make_unique<Simulation>(setup_->source(), application.modules, options);
}

void RestorableSimulation::take_edits(const Setup& saved, std::span<const BuiltInScene> built_in,
                                      Log& log) {
  const auto give_up = [&log](const std::string& why) {
    log.warn("the scene's edits do not reach the entities that are there, because " + why +
             ". To see them, start a new world");
  };
  World& world = simulation_->world();
  Schedule& schedule = simulation_->schedule();
  std::vector<Blueprint> before;
  try {
    before = bake(SceneFile(saved.source(), saved.overrides, built_in),
                  {world.storage().registry(), schedule.module().contents(),
                   world.extension<detail::AssetStore>()});
  } catch (const InputError& error) {
    give_up(fmt::format("the scene as it was no longer loads ({})", error.what()));
    return;
  }
  if (setup_->entities.empty() && !before.front().entities.empty()) {
    give_up("this world was started without --watch");
    return;
  }
  const EditCounts counts = simulation_->scenes().take_edits(before, setup_->entities);
  schedule.update_transforms();
  // They were built from the world as it was before the edits.
  world.resources().forget_caches();
  schedule.update_indexes();
  log.info(fmt::format("the scene's edits: {} entities changed, {} created and {} destroyed{}",
                       counts.changed, counts.created, counts.destroyed,
                       counts.sub_scenes != 0
                           ? fmt::format(", and {} sub-scenes loaded again", counts.sub_scenes)
                           : ""));
}

void RestorableSimulation::note_switches(const Module& module) {
  for (const detail::SystemDefinition& entry : module.contents().entries) {
    switches_[entry.name] = entry.enabled;
  }
}

void RestorableSimulation::restore(World& world, Module& module, Checkpoint& checkpoint,
                                   const OpenOptions& options, Log& log) {
  learn_types(world, module);
  if (forget_old_systems(checkpoint.world, module)) {
    change_ = "the systems have changed";
  }
  Losses losses(options.drops);
  if (upgrade(checkpoint.world, world.storage().registry(),
              module.contents().attached<detail::Migration>(), losses)) {
    change_ = "the components have changed";
  }
  if (upgrade_resources(checkpoint.world, world.resources(), losses)) {
    change_ = "the resources have changed";
  }
  for (const std::string& line : losses.settle()) {
    log.warn(line);
  }
  detail::restore(world, checkpoint.world);

  note_switches(module);
  for (const auto& [name, enabled] : checkpoint.switches) {
    if (switches_.contains(name)) {
      module.find(name).enabled(enabled);
    }
  }
}

Checkpoint RestorableSimulation::outline() const {
  Checkpoint checkpoint;
  for (const detail::SystemDefinition& entry :
       simulation_->schedule().module().contents().entries) {
    if (const auto found = switches_.find(entry.name);
        found != switches_.end() && found->second != entry.enabled) {
      checkpoint.switches.push_back({entry.name, entry.enabled});
    }
  }
  for (const auto& [player, ticket] : simulation_->applier().tickets()) {
    checkpoint.tickets.push_back({player, ticket});
  }
  return checkpoint;
}

Checkpoint RestorableSimulation::checkpoint() const {
  detail::WorldCopy copy;
  copy.take(simulation_->world());
  Checkpoint whole = outline();
  whole.setup = *setup_;
  whole.world = copy.save();
  return decode_checkpoint(encode_checkpoint(whole));
}

}  // namespace orrery::server
