#include "scene/scene_loader.hpp"

#include <map>
#include <set>

#include "base/input_error.hpp"
#include "scene/populate.hpp"

namespace orrery::server {

SceneLoader::SceneLoader(World& world, std::vector<Blueprint> blueprints)
    : world_(&world), blueprints_(std::move(blueprints)), scenes_(world) {}

void SceneLoader::start(SceneEntities* made) {
  populate(*world_, blueprints_.front(), {}, random(), made);
  // Nothing loads it again, and it may be large.
  blueprints_.front() = {};
  serve_requests_or_throw();
}

EditCounts SceneLoader::take_edits(const std::vector<Blueprint>& before, SceneEntities& made) {
  std::map<Entity, std::vector<Entity>> old_imports;
  std::size_t sub_scenes = unload_if([&](Entity scene, const SubScene& record) {
    old_imports[scene] = imports_of(scene);
    return record.number < std::min(before.size(), blueprints_.size()) &&
           !same_contents(before[record.number], blueprints_[record.number],
                          world_->storage().registry());
  });
  EditCounts counts = apply_edits(*world_, before.front(), blueprints_.front(), made,
                                  Random(world_->settings().seed).fork(0));
  // A blueprint stays the same if it only names another entity of the scene around it.
  sub_scenes += unload_if([&](Entity scene, const SubScene& /*record*/) {
    return imports_of(scene) != old_imports[scene];
  });
  counts.sub_scenes = sub_scenes;
  serve_requests_or_throw();
  return counts;
}

std::vector<Entity> SceneLoader::imports_of(Entity scene) const {
  std::vector<Entity> imports;
  if (world_->has<SceneImport>(scene)) {
    for (const SceneImport& outer : world_->read_buffer<SceneImport>(scene)) {
      imports.push_back(outer.entity);
    }
  }
  return imports;
}

std::size_t SceneLoader::unload_if(const std::function<bool(Entity, const SubScene&)>& is_edited) {
  std::set<Entity> edited;
  scenes_.each([&](Entity scene, const SubScene& record, const RequestLoad* /*request*/,
                   const Destroyed* destroyed) {
    if (record.state != SceneState::unloaded && destroyed == nullptr && is_edited(scene, record)) {
      edited.insert(scene);
    }
  });
  for (const Entity scene : edited) {
    SubScene record = world_->get<SubScene>(scene);
    record.state = SceneState::unloaded;
    world_->set(scene, record);
    unload(scene);
  }
  return edited.size();
}

void SceneLoader::serve_requests_or_throw() {
  if (const std::vector<std::string> failures = serve_requests(); !failures.empty()) {
    throw InputError(failures.front());
  }
}

// Serving one request can make or cancel others, so each is chosen afresh. Unloading goes first, so
// that one sub-scene can take another's room and singletons in the same tick.
std::vector<std::string> SceneLoader::serve_requests() {
  std::vector<std::string> failures;
  while (true) {
    std::optional<std::pair<bool, Entity>> next;
    scenes_.each([&](Entity scene, const SubScene& record, const RequestLoad* request,
                     const Destroyed* destroyed) {
      const std::pair own(request != nullptr && destroyed == nullptr, scene);
      if (own.first == (record.state == SceneState::unloaded) || destroyed != nullptr) {
        next = std::min(own, next.value_or(own));
      }
    });
    if (!next) {
      return failures;
    }
    const auto [wanted, scene] = *next;
    SubScene record = world_->get<SubScene>(scene);
    record.state = wanted ? SceneState::loaded : SceneState::unloaded;
    try {
      wanted ? load(scene, record) : unload(scene);
    } catch (const InputError& error) {
      record.state = SceneState::failed;
      failures.push_back(std::string(error.what()) + ", so sub-scene '" +
                         std::string(record.name.view()) + "' was not loaded");
    }
    if (world_->has<Destroyed>(scene)) {
      world_->remove<SubScene>(scene);
    } else {
      world_->set(scene, record);
    }
  }
}

void SceneLoader::load(Entity scene, const SubScene& record) {
  if (record.number == 0 || record.number >= blueprints_.size()) {
    throw InputError("no sub-scene has the number " + std::to_string(record.number));
  }
  populate(*world_, blueprints_[record.number], scene,
           random().fork(~std::uint64_t{record.number}));
}

void SceneLoader::unload(Entity scene) {
  world_->destroy(Query<Including<Prefab, Disabled>>(*world_).where(InSubScene{scene}));
}

Random SceneLoader::random() const {
  return Random(world_->settings().seed).fork(world_->time().tick);
}

}  // namespace orrery::server
