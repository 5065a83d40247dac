#include "dynamics/contact_finder.hpp"

#include "dynamics/movers.hpp"
#include "dynamics/sleep.hpp"

namespace orrery::physics::detail {
namespace {

bool owns_pair(const Proxy& own, const Proxy& other) {
  return own.motion == Motion::dynamic &&
         (other.motion != Motion::dynamic ||
          std::pair(own.shape.outer_radius, own.entity.index()) <
              std::pair(other.shape.outer_radius, other.entity.index()));
}

Pose relative_pose(const Proxy& a, const Proxy& b) {
  return {b.pose.to_local(a.pose.position), inverse(b.pose.rotation) * a.pose.rotation};
}

std::uint32_t pair_fingerprint(const Proxy& a, const Proxy& b) {
  return static_cast<std::uint32_t>(((3 * a.fingerprint) + b.fingerprint) >> 32);
}

// Bodies that start at one place would all part along one line, so each pair is nudged its own way.
Vec3 nudge_of(Entity a, Entity b) {
  const std::uint64_t bits = core::combine(a.id(), b.id());
  const auto part = [bits](int shift) {
    return static_cast<float>((bits >> shift) & 0xff) - 127.5F;
  };
  return Vec3{part(0), part(8), part(16)} * 1e-5F;
}

// Each old impulse goes to the nearest new point that pushes the same way, so a body that slides
// from one set of points to another stays borne.
void inherit_impulses(std::span<const Manifold> old, std::span<Manifold> fresh) {
  for (const Manifold& before : old) {
    const auto heir = std::ranges::max_element(
        fresh, {}, [&](const Manifold& now) { return dot(now.normal, before.normal); });
    if (heir == fresh.end() || dot(heir->normal, before.normal) < 0.9F) {
      continue;
    }
    heir->friction_impulse += before.friction_impulse;
    heir->twist_impulse += before.twist_impulse;
    for (const ContactPoint& point : std::span(before.points).first(before.count)) {
      std::ranges::min_element(
          std::span(heir->points).first(heir->count), {},
          [&](const ContactPoint& now) { return distance_squared(now.on_a, point.on_a); })
          ->impulse += point.impulse;
    }
  }
}

}  // namespace

class ContactFinder::BodyUpdate {
 public:
  BodyUpdate(StepContext& step, std::size_t index, Workbench& bench, Findings& findings)
      : step_(&step),
        index_(static_cast<std::uint32_t>(index)),
        proxy_(&step.space->proxies.in_slot(step.movers[index].slot)),
        state_(step.movers[index].state),
        bench_(&bench),
        findings_(&findings) {}

  void run() {
    list_candidates();
    if (!all_pairs_stand()) {
      renew_pairs();
    }
    const Candidate* candidate = bench_->candidates.data();
    BodyState::each_pair(*state_, [&](const Pair& /*pair*/, std::span<Manifold> manifolds) {
      link(candidate++->slot, manifolds);
    });
  }

 private:
  [[nodiscard]] const Proxy& proxy_in(std::uint32_t slot) const {
    return step_->space->proxies.in_slot(slot);
  }

  [[nodiscard]] Approach approach_of(std::uint32_t slot_a, std::uint32_t slot_b) const {
    const Mover& a = step_->movers[step_->mover_of[slot_a]];
    const Mover& b = step_->movers[step_->mover_of[slot_b]];
    return {a.motion - b.motion, a.turning + b.turning, proxy_in(slot_b).motion != Motion::dynamic,
            (step_->drives[step_->mover_of[slot_a]].acceleration -
             step_->drives[step_->mover_of[slot_b]].acceleration) *
                (step_->dt * step_->dt)};
  }
  [[nodiscard]] std::uint32_t own_slot() const { return step_->movers[index_].slot; }

  void list_candidates() {
    std::vector<Candidate>& candidates = bench_->candidates;
    candidates.clear();
    if (proxy_->trigger || proxy_->layers == 0) {
      return;
    }
    std::size_t dynamic = 0;
    const Aabb box = grown(step_->movers[index_].reach, contact_margin);
    step_->space->solids.touching(box, [&](std::uint32_t slot) {
      const Proxy& other = proxy_in(slot);
      if (owns_pair(*proxy_, other)) {
        if (step_->may_collide(*proxy_, other)) {
          candidates.push_back({other.entity, slot, rank_of(other)});
          dynamic += other.motion == Motion::dynamic ? 1 : 0;
        }
      } else if (step_->mover_of[slot] == 0 && other.motion == Motion::dynamic) {
        wake_if_touched(slot);
      }
    });
    if (dynamic > max_dynamic_pairs) {
      const auto end = candidates.end() - static_cast<std::ptrdiff_t>(dynamic - max_dynamic_pairs);
      std::ranges::nth_element(candidates, end, {}, &Candidate::rank);
      candidates.erase(end, candidates.end());
    }
    std::ranges::sort(candidates, {}, &Candidate::entity);
  }

  [[nodiscard]] std::uint64_t rank_of(const Proxy& other) const {
    if (other.motion != Motion::dynamic) {
      return 0;
    }
    const auto apart =
        std::bit_cast<std::uint32_t>(distance_squared(proxy_->pose.position, other.pose.position));
    return std::uint64_t{apart} << 32 | (other.entity.index() - proxy_->entity.index());
  }

  // The sleeper will find the pair itself, once it is awake.
  void wake_if_touched(std::uint32_t slot) {
    const Proxy& sleeper = proxy_in(slot);
    if (step_->may_collide(*proxy_, sleeper) &&
        !bench_->narrow_phase
             .collide(sleeper.shape, sleeper.pose_from(sleeper.pose.position), proxy_->shape,
                      proxy_->pose_from(sleeper.pose.position), approach_of(slot, own_slot()))
             .patches.empty()) {
      findings_->to_wake.push_back(sleeper.entity.index());
    }
  }

  [[nodiscard]] bool stands(const Pair& pair, std::uint32_t slot) const {
    const Proxy& other = proxy_in(slot);
    const Shape& shape = proxy_->shape;
    const Pose now = relative_pose(*proxy_, other);
    const float angle = 2 * length(vector_part(inverse(pair.relative.rotation) * now.rotation));
    const float moved = distance(now.position, pair.relative.position) +
                        (angle * (shape.turning_radius + length(shape.centre)));
    return pair.fingerprint == pair_fingerprint(*proxy_, other) &&
           moved + approach_of(own_slot(), slot).margin() <= pair.reach &&
           (pair.manifolds == 0 || moved <= std::min(0.8F * slop, 0.02F * shape.outer_radius));
  }

  [[nodiscard]] bool all_pairs_stand() const {
    return std::ranges::equal(state_->pairs, bench_->candidates, {}, &Pair::other,
                              &Candidate::entity) &&
           std::ranges::equal(state_->pairs, bench_->candidates,
                              [this](const Pair& pair, const Candidate& candidate) {
                                return stands(pair, candidate.slot);
                              });
  }

  void renew_pairs() {
    bench_->pairs.clear();
    bench_->manifolds.clear();
    const Candidate* next = bench_->candidates.data();
    const Candidate* const end = next + bench_->candidates.size();
    BodyState::each_pair(*state_, [&](const Pair& old, std::span<const Manifold> manifolds) {
      for (; next != end && next->entity < old.other; ++next) {
        collide(next->slot, {}, {});
      }
      if (next == end || next->entity != old.other) {
        note_end(old);
      } else if (const std::uint32_t slot = next++->slot; stands(old, slot)) {
        bench_->pairs.push_back(old);
        bench_->manifolds.insert(bench_->manifolds.end(), manifolds.begin(), manifolds.end());
      } else {
        collide(slot, old, manifolds);
      }
    });
    for (; next != end; ++next) {
      collide(next->slot, {}, {});
    }
    state_->pairs = bench_->pairs;
    state_->manifolds = bench_->manifolds;
  }

  void note_end(const Pair& pair) {
    if (pair.touching != 0) {
      findings_->ended.push_back(contact_between(proxy_->entity, pair.other));
    }
  }

  void collide(std::uint32_t slot, const Pair& old, std::span<const Manifold> old_manifolds) {
    const Proxy& other = proxy_in(slot);
    const Pose own = proxy_->pose_from(proxy_->pose.position);
    Pose theirs = other.pose_from(proxy_->pose.position);
    if (theirs.position == Vec3{} && other.motion == Motion::dynamic) {
      theirs.position = nudge_of(proxy_->entity, other.entity);
    }
    const auto [patches, reach] = bench_->narrow_phase.collide(
        proxy_->shape, own, other.shape, theirs, approach_of(own_slot(), slot));
    bench_->pairs.push_back({.other = other.entity,
                             .fingerprint = pair_fingerprint(*proxy_, other),
                             .relative = relative_pose(*proxy_, other),
                             .reach = reach,
                             .manifolds = static_cast<std::uint16_t>(patches.size()),
                             .touching = old.touching});
    for (const Patch& patch : patches) {
      Manifold& manifold = bench_->manifolds.emplace_back();
      manifold.normal = inverse(theirs.rotation) * patch.normal;
      for (const PatchPoint& point : patch.points()) {
        manifold.points[manifold.count++] = {own.to_local(point.on_a), theirs.to_local(point.on_b),
                                             point.radius_a, point.radius_b};
      }
    }
    inherit_impulses(old_manifolds, std::span(bench_->manifolds).last(patches.size()));
  }

  void link(std::uint32_t slot, std::span<Manifold> manifolds) {
    if (manifolds.empty()) {
      return;
    }
    const Proxy& other = proxy_in(slot);
    const bool moves = step_->mover_of[slot] != 0;
    if (other.motion == Motion::dynamic && !moves) {
      findings_->to_wake.push_back(other.entity.index());
    } else if (other.motion == Motion::kinematic && moves) {
      state_->calm_seconds = 0;
    }
    for (Manifold& manifold : manifolds) {
      findings_->contacts.push_back(
          {&manifold, index_, 0, slot, static_cast<std::uint16_t>(manifold.count),
           other.motion == Motion::dynamic, square_root(proxy_->friction * other.friction),
           std::max(proxy_->restitution, other.restitution)});
    }
  }

  StepContext* step_;
  std::uint32_t index_;
  const Proxy* proxy_;
  BodyState* state_;
  Workbench* bench_;
  Findings* findings_;
};

void ContactFinder::find(StepContext& step) {
  benches_.resize(step.pool->threads());
  step.contacts.clear();
  add_woken_movers(step);
  for (const Mover& mover : std::span(step.movers).subspan(1)) {
    if (step.space->solids.has(mover.slot)) {
      step.space->solids.set(mover.slot, mover.reach);
    }
  }
  step.space->solids.age();
  step.space->triggers.age();
  step.space->solids.commit();

  // Those that wake now are at rest, so the tree has their boxes already.
  for (std::size_t first = 1; first < step.movers.size();) {
    find_from(step, first);
    first = step.movers.size();
    add_woken_movers(step);
  }
  for (ContactLink& contact : step.contacts) {
    contact.b = step.mover_of[contact.slot_b];
  }
}

void ContactFinder::find_from(StepContext& step, std::size_t first_mover) {
  constexpr std::size_t size = StepContext::job_size;
  const std::size_t jobs = (step.movers.size() - first_mover + size - 1) / size;
  findings_.resize(std::max(findings_.size(), jobs));
  step.in_parallel(first_mover, step.movers.size(), size, [&](std::size_t index, unsigned lane) {
    const auto ahead = [&](std::size_t by) -> const Mover& {
      return step.movers[std::min(index + by, step.movers.size() - 1)];
    };
    fetch(ahead(3).state);
    fetch(&step.space->proxies.in_slot(ahead(3).slot));
    // The next job's first bodies may be another thread's to change just now.
    if ((index + 1 - first_mover) % size != 0) {
      fetch(std::span(ahead(1).state->pairs));
      for (const Manifold& manifold : ahead(1).state->manifolds) {
        core::prefetch(&manifold);
      }
    }
    BodyUpdate(step, index, benches_[lane], findings_[(index - first_mover) / size]).run();
  });
  for (auto& [contacts, to_wake, ended] : std::span(findings_).first(jobs)) {
    step.contacts.insert(step.contacts.end(), contacts.begin(), contacts.end());
    step.state->ended.insert(step.state->ended.end(), ended.begin(), ended.end());
    for (const std::uint32_t index : to_wake) {
      wake(step, index);
    }
    contacts.clear();
    to_wake.clear();
    ended.clear();
  }
}

}  // namespace orrery::physics::detail
