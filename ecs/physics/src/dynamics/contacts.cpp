#include <orrery/ecs/resource.hpp>
#include <orrery/physics/contacts.hpp>

#include "dynamics/physics_state.hpp"

namespace orrery::physics {

using detail::BodyState;
using detail::PhysicsState;

const orrery::detail::Resources::Slot& detail::use_state(orrery::detail::SystemSetup& setup) {
  setup.uses(&Resource<PhysicsState>::type, false);
  return setup.host().resources().declare(Resource<PhysicsState>::type);
}

Contacts::Contacts(World& world) : state_(&*Resource<const PhysicsState>(world)) {}

std::span<const Contact> Contacts::began() const { return state_->began; }
std::span<const Contact> Contacts::ended() const { return state_->ended; }

std::optional<Contact> Contacts::between(Entity one, Entity other) const {
  std::optional<Contact> found;
  for (const auto& ends : {std::pair(one, other), std::pair(other, one)}) {
    const BodyState* body = state_->bodies.find(ends.first.index());
    if (body == nullptr || body->entity != ends.first) {
      continue;
    }
    BodyState::each_pair(*body, [&](const detail::Pair& pair, const auto& manifolds) {
      if (pair.other == ends.second && pair.touching != 0) {
        found = detail::contact_of(body->entity, pair, manifolds);
      }
    });
  }
  const auto triggered = std::ranges::equal_range(
      state_->trigger_contacts, std::tuple(std::min(one, other), std::max(one, other), true), {},
      detail::order_of);
  return triggered.empty() ? found : triggered.front();
}

std::vector<Contact> Contacts::all() const {
  std::vector<Contact> contacts = state_->trigger_contacts;
  state_->bodies.each([&](const BodyState& body) {
    BodyState::each_pair(body, [&](const detail::Pair& pair, const auto& manifolds) {
      if (pair.touching != 0) {
        contacts.push_back(detail::contact_of(body.entity, pair, manifolds));
      }
    });
  });
  std::ranges::sort(contacts, {}, detail::order_of);
  return contacts;
}

}  // namespace orrery::physics
