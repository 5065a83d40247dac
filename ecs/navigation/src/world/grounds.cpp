#include "world/grounds.hpp"

#include "ground/digest.hpp"

namespace orrery::navigation::detail {

Grounds::Grounds(World& world) : world_(&world), sources_(world) { update(); }

void Grounds::refresh() {
  update();
  // A server has no log yet when it builds its caches.
  faults_.write(*world_);
  for (const auto& [entity, warning] : std::exchange(stale_bakes_, {})) {
    Logger(*world_, "navigation", entity).warn("{}", warning);
  }
}

void Grounds::update() {
  const NavCosts& costs = *Resource<NavCosts>(*world_);
  const std::uint64_t look = digest(sources_.look(), GridBuilder::fingerprint_of(costs));
  if (looked_ == look) {
    return;
  }
  faults_.begin();
  sources_.read(faults_);
  patches_.clear();

  if (!sources_.grid) {
    grid_.reset();
  } else {
    if (!grid_ || grid_->layout() != *sources_.grid) {
      grid_ = std::make_unique<GridBuilder>(*sources_.grid);
    }
    work.tiles += grid_->update(costs, sources_.obstacles);
    grid_->list_patches(patches_);
  }
  update_meshes();

  std::ranges::sort(patches_, {}, &Patch::fingerprint);
  fingerprint_ = 0;
  for (const Patch& patch : patches_) {
    fingerprint_ += patch.fingerprint;
  }
  looked_ = look;
}

void Grounds::update_meshes() {
  std::erase_if(builders_, [&](const auto& builder) {
    return std::ranges::count(sources_.meshes, builder.first, &Sources::Mesh::entity) == 0;
  });
  meshes_.clear();
  bake_fault_.clear();
  const std::shared_ptr<JobPool*> pool = world_->extension<LentPool>().pool.lock();
  for (const Sources::Mesh& mesh : sources_.meshes) {
    const bool is_new = !builders_.contains(mesh.entity);
    MeshBuilder& builder = builders_[mesh.entity];
    const MeshBuilder::Outcome outcome =
        builder.update({mesh.settings, mesh.centre, mesh.ahead, sources_.pieces, sources_.obstacles,
                        sources_.links},
                       sources_.colliders ? &*sources_.colliders : nullptr, pool ? *pool : nullptr);
    work.tiles += outcome.baked;
    if (!outcome.fault.empty()) {
      faults_.note(mesh.entity, outcome.fault);
      bake_fault_ = outcome.fault;
    }
    if (is_new && mesh.ahead != nullptr && outcome.baked != 0) {
      stale_bakes_.emplace_back(
          mesh.entity, std::to_string(outcome.baked) + " of " + std::to_string(outcome.tiles) +
                           " tiles were baked, because the asset '" +
                           std::string(mesh.settings.baked.view()) +
                           "' lacks them. If the level has changed, bake it again");
    }
    builder.list_patches(patches_);
    meshes_.push_back(&builder);
  }
}

const Ground* Grounds::for_radius(float radius) const {
  if (grid_) {
    const int span = std::max(ceiling_of((2 * radius / grid_->layout().cell) - 0.001F), 1);
    return span <= GridGround::max_span ? &grid_->ground(span) : nullptr;
  }
  for (const MeshBuilder* mesh : meshes_) {
    if (mesh->radius() >= radius || mesh == meshes_.back()) {
      return &mesh->ground();
    }
  }
  return &plane_;
}

float Grounds::narrow_radius() const {
  if (grid_) {
    return grid_->layout().cell / 2;
  }
  return meshes_.size() > 1 ? meshes_.front()->radius() : infinity;
}

std::unique_ptr<SearchMemory> Grounds::take_memory() const {
  const std::scoped_lock lock(memory_mutex_);
  if (spare_memory_.empty()) {
    return std::make_unique<SearchMemory>();
  }
  std::unique_ptr<SearchMemory> memory = std::move(spare_memory_.back());
  spare_memory_.pop_back();
  return memory;
}

}  // namespace orrery::navigation::detail
