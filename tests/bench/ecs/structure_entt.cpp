// EnTT's side of the structural workloads. It keeps a reference to each storage, which spares it
// the registry's look-up by type, and it has no groups, which would slow these changes.
#include <entt/entity/registry.hpp>

#include "structure.hpp"

namespace orrery::bench {
namespace {

class EnttSide {
 public:
  std::vector<entt::entity> ids;

  void create(std::size_t count, Form form) {
    const auto position = position_of<PeerPosition>(0);
    const auto velocity = velocity_of<PeerVelocity>(1);
    ids.resize(count);
    if (form == Form::at_once) {
      registry_.create(ids.begin(), ids.end());
      positions_->insert(ids.begin(), ids.end(), position);
      velocities_->insert(ids.begin(), ids.end(), velocity);
      rotations_->insert(ids.begin(), ids.end(), PeerRotation{});
      return;
    }
    for (entt::entity& id : ids) {
      id = registry_.create();
      positions_->emplace(id, position);
      velocities_->emplace(id, velocity);
      rotations_->emplace(id);
    }
  }

  void populate(std::size_t count) {
    ids.resize(count);
    for (std::uint32_t serial = 0; serial < count; ++serial) {
      const entt::entity id = ids[serial] = registry_.create();
      positions_->emplace(id, position_of<PeerPosition>(serial));
      velocities_->emplace(id, velocity_of<PeerVelocity>(serial));
      rotations_->emplace(id);
      serials_->emplace(id, serial);
    }
  }

  void clear() { registry_.clear(); }

  void destroy(std::span<const entt::entity> order, Form form) {
    if (form == Form::at_once) {
      registry_.destroy(order.begin(), order.end());
      return;
    }
    for (const entt::entity id : order) {
      registry_.destroy(id);
    }
  }

  void add(std::span<const entt::entity> order, Form form) {
    if (form == Form::at_once) {
      const entt::sparse_set& everyone = *serials_;
      loads_->insert(everyone.begin(), everyone.end(), PeerLoad{load_grams});
      return;
    }
    for (const entt::entity id : order) {
      loads_->emplace(id, load_grams);
    }
  }

  void remove(std::span<const entt::entity> order, Form form) {
    if (form == Form::at_once) {
      loads_->clear();
      return;
    }
    for (const entt::entity id : order) {
      loads_->erase(id);
    }
  }

  [[nodiscard]] std::uint64_t get(std::span<const entt::entity> order, Form /*form*/) const {
    std::uint64_t sum = 0;
    for (const entt::entity id : order) {
      sum += bench::digest(positions_->get(id));
    }
    return sum;
  }

  std::uint64_t digest() {
    std::uint64_t sum = 0;
    for (const auto [id, position] : positions_->each()) {
      sum += bench::digest(position, velocities_->get(id), rotations_->get(id),
                           serials_->contains(id) ? &serials_->get(id) : nullptr,
                           loads_->contains(id) ? &loads_->get(id) : nullptr);
    }
    return sum;
  }

 private:
  template <class T>
  using Storage = entt::registry::storage_for_type<T>*;

  entt::registry registry_;
  Storage<PeerPosition> positions_ = &registry_.storage<PeerPosition>();
  Storage<PeerVelocity> velocities_ = &registry_.storage<PeerVelocity>();
  Storage<PeerRotation> rotations_ = &registry_.storage<PeerRotation>();
  Storage<PeerSerial> serials_ = &registry_.storage<PeerSerial>();
  Storage<PeerLoad> loads_ = &registry_.storage<PeerLoad>();
};

}  // namespace

Contender entt_errand(const std::string& name, Errand errand) {
  return run_errand<EnttSide>(name, errand);
}

}  // namespace orrery::bench
