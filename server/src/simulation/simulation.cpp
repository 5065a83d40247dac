#include "simulation/simulation.hpp"

#include <orrery/ecs/module.hpp>
#include <orrery/server/keys.hpp>
#include <orrery/server/teleport.hpp>

#include "scene/bake.hpp"
#include "scene/scene_file.hpp"
#include "scene/scene_loader.hpp"
#include "simulation/admin_edit.hpp"
#include "simulation/entry_applier.hpp"

namespace orrery::server {

Simulation::Simulation(const SceneSource& source, std::span<const NamedModule> modules,
                       const SimulationOptions& options)
    : name_(source.name),
      world_(options.world),
      own_pool_(options.pool != nullptr ? nullptr : std::make_unique<JobPool>(options.threads)),
      pool_(options.pool != nullptr ? options.pool : own_pool_.get()) {
  const SceneFile file(source, options.overrides, options.built_in_scenes);
  Module module;
  module.use(install_scene_basics);
  module.components<Audience, Owner, Seat, Spectators, GrantedView, ViewLimit, Teleport, Player,
                    Joining, Leaving, Kick, Service, ExternalKey>();
  file.install(modules, module);
  assets_ = load_assets(file, options.saved_assets, world_);
  if (options.restore) {
    options.restore(world_, module);
  }
  schedule_ = std::make_unique<Schedule>(world_, *pool_, module, options.simd);
  applier_ = std::make_unique<EntryApplier>(world_, module);
  detail::Registry& registry = world_.storage().registry();
  registry.seal();
  scenes_ = std::make_unique<SceneLoader>(world_, bake(file, {registry, module.contents().bakers}));
  if (!options.restore) {
    scenes_->start();
    schedule_->update_transforms();
  }
  schedule_->update_indexes();
}

Simulation::~Simulation() = default;

protocol::Answer Simulation::apply(const Entry& entry) {
  if (entry.kind == Entry::Kind::edit) {
    return apply_edit(entry, world_, *schedule_, on_entry);
  }
  return applier_->apply(entry, on_entry, entry_warnings_);
}

void Simulation::tick() {
  warnings_ = scenes_->serve_requests();
  warnings_.insert(warnings_.end(), entry_warnings_.begin(), entry_warnings_.end());
  entry_warnings_.clear();
  schedule_->tick();
  applier_->settle();
}

}  // namespace orrery::server
