#include "dynamics/contact_events.hpp"

#include <orrery/physics/character.hpp>

#include "space/search.hpp"

namespace orrery::physics::detail {
namespace {

// The body or the character that moves it, which may be itself. Null for scenery.
const Proxy* carrier_of(const Space& space, const Proxy& proxy) {
  const Proxy* root = proxy.has_parent ? space.find(space.root_of(proxy.entity)) : &proxy;
  return root != nullptr && (root->motion != Motion::fixed || root->character) ? root : nullptr;
}

// How far it has moved of itself in the latest step, which leaves out a teleport.
Vec3 travel_of(const StepContext& step, const Proxy& proxy) {
  const Proxy* carrier = carrier_of(*step.space, proxy);
  if (carrier == nullptr) {
    return {};
  }
  if (carrier->character) {
    const Vec3& velocity = step.world->get<Character>(carrier->entity).velocity;
    return within(velocity, 1000) ? velocity * step.dt : Vec3{};
  }
  const std::uint32_t slot = step.space->proxies.slot_of(carrier->entity.index());
  return vec3_of(step.solver_bodies[step.mover_of[slot]].moved);
}

// Where the probe touches the other now, or else where it last did on its way through.
Hit touch_of(const Proxy& probe, const Proxy& other, const Vec3& travel) {
  const bool fast = length(travel) > probe.shape.inner.radius;
  for (const Part& part : probe.shape.parts()) {
    NearSearch here(part, probe.pose, 0);
    here.test(other, 0);
    if (here.found()) {
      return here.result();
    }
    if (fast) {
      // One that started inside has been reported, and has now left.
      SweepSearch back(part, probe.pose, -normalize(travel), length(travel));
      NearSearch start(part, {probe.pose.position - travel, probe.pose.rotation}, 0);
      back.test(other, 0);
      start.test(other, 0);
      if (back.found() && !start.found()) {
        return back.result();
      }
    }
  }
  return {};
}

std::optional<Contact> trigger_contact(const StepContext& step, const Proxy& trigger,
                                       const Proxy& solid) {
  const Space& space = *step.space;
  const bool solid_moves = carrier_of(space, solid) != nullptr;
  if ((!solid_moves && carrier_of(space, trigger) == nullptr) || !space.may_touch(trigger, solid) ||
      (trigger.shape.is_mesh() && solid.shape.is_mesh())) {
    return std::nullopt;
  }
  const Vec3 travel = travel_of(step, solid) - travel_of(step, trigger);
  const bool swapped = !trigger.shape.is_mesh() && (solid.shape.is_mesh() || !solid_moves);
  const Hit hit = swapped ? touch_of(trigger, solid, -travel) : touch_of(solid, trigger, travel);
  if (!hit) {
    return std::nullopt;
  }
  Contact contact =
      contact_between(trigger.entity, solid.entity, hit.point, swapped ? -hit.normal : hit.normal);
  contact.trigger = true;
  return contact;
}

void find_trigger_contacts(const StepContext& step, std::uint32_t index,
                           std::vector<Contact>& found) {
  const Space& space = *step.space;
  const Proxy* own = space.proxies.find(index);
  if (own == nullptr) {
    return;
  }
  const Aabb box = grown(swept(own->box, -travel_of(step, *own)), slop);
  (own->trigger ? space.solids : space.triggers).touching(box, [&](std::uint32_t slot) {
    const Proxy& other = space.proxies.in_slot(slot);
    if (const auto contact = own->trigger ? trigger_contact(step, *own, other)
                                          : trigger_contact(step, other, *own)) {
      found.push_back(*contact);
    }
  });
}

void take_all(std::vector<Contact>& from, std::vector<Contact>& to) {
  to.insert(to.end(), from.begin(), from.end());
  from.clear();
}

}  // namespace

void ContactEvents::begin(const StepContext& step) {
  lanes_.resize(step.pool->threads());
  step.state->began.clear();
  step.state->ended.clear();
}

void ContactEvents::note_pairs(BodyState& body, unsigned lane) {
  BodyState::each_pair(body, [&](Pair& pair, std::span<const Manifold> manifolds) {
    const bool touching = std::ranges::any_of(manifolds, [&](const Manifold& manifold) {
      // One that is about to land has not hit yet, and one that has landed may jiggle.
      return manifold.total_impulse > 0 || manifold.gap <= (pair.touching != 0 ? slop : 0);
    });
    if (touching && pair.touching == 0) {
      lanes_[lane].began.push_back(contact_of(body.entity, pair, manifolds));
    } else if (!touching && pair.touching != 0) {
      lanes_[lane].ended.push_back(contact_between(body.entity, pair.other));
    }
    pair.touching = touching ? 1 : 0;
  });
}

void ContactEvents::finish(StepContext& step) {
  PhysicsState& state = *step.state;
  if (!step.space->triggers.empty() || !state.trigger_contacts.empty()) {
    update_triggers(step);
  }
  for (Lists& lists : lanes_) {
    take_all(lists.began, state.began);
    take_all(lists.ended, state.ended);
  }
  std::ranges::sort(state.began, {}, order_of);
  std::ranges::sort(state.ended, {}, order_of);
}

void ContactEvents::update_triggers(StepContext& step) {
  for (const Mover& mover : std::span(step.movers).subspan(1)) {
    step.changed.insert(mover.state->entity.index());
  }
  const std::vector<std::uint32_t>& changed = step.changed.list();
  if (changed.empty()) {
    return;
  }
  step.in_parallel(0, changed.size(), StepContext::job_size, [&](std::size_t place, unsigned lane) {
    find_trigger_contacts(step, changed[place], lanes_[lane].triggered);
  });

  std::vector<Contact>& now = step.state->trigger_contacts;
  before_ = now;
  std::erase_if(now, [&](const Contact& contact) {
    return step.changed.contains(contact.a.index()) || step.changed.contains(contact.b.index());
  });
  for (Lists& lists : lanes_) {
    take_all(lists.triggered, now);
  }
  std::ranges::sort(now, {}, order_of);
  now.erase(std::ranges::unique(now, {}, order_of).begin(), now.end());

  std::ranges::set_difference(now, before_, std::back_inserter(step.state->began), {}, order_of,
                              order_of);
  for (const Contact& contact : before_) {
    if (!std::ranges::binary_search(now, order_of(contact), {}, order_of)) {
      step.state->ended.push_back({.a = contact.a, .b = contact.b, .trigger = true});
    }
  }
}

}  // namespace orrery::physics::detail
