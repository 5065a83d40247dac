#include "dynamics/physics_state.hpp"

#include <cstring>

#include <orrery/ecs/world.hpp>

namespace orrery::physics::detail {
namespace {

static_assert(sizeof(Manifold) == 208 && sizeof(Pair) == 48 && sizeof(JointState) == 72);

// Field by field, a large pile would take longer to save than to step.
template <class T>
void write_records(ByteWriter& out, const std::vector<T>& records, std::string& scratch) {
  scratch.assign(reinterpret_cast<const char*>(records.data()), records.size() * sizeof(T));
  out.write(scratch);
}

void require_sound(bool sound) {
  if (!sound) {
    throw Error("its parts do not fit together");
  }
}

template <class T>
void read_records(ByteReader& in, std::vector<T>& records) {
  std::string bytes;
  in.read(bytes);
  require_sound(bytes.size() % sizeof(T) == 0);
  records.resize(bytes.size() / sizeof(T));
  std::ranges::copy(bytes, reinterpret_cast<char*>(records.data()));
}

void check_loaded(const BodyState& body) {
  std::size_t manifolds = 0;
  for (const Pair& pair : body.pairs) {
    manifolds += pair.manifolds;
    require_sound(pair.touching == 0 || pair.manifolds != 0);
  }
  require_sound(manifolds == body.manifolds.size() && body.activity <= Activity::awake);
  for (const Manifold& manifold : body.manifolds) {
    require_sound(manifold.count >= 1 && manifold.count <= Patch::max_points);
  }
}

}  // namespace

void PhysicsState::save(ByteWriter& out) const {
  std::string scratch;
  out.write(settings_fingerprint, trigger_contacts, began, ended, std::uint64_t{bodies.size()});
  bodies.each([&](const BodyState& body) {
    out.write(body.entity, body.activity, body.next, body.calm_seconds, body.shape_fingerprint,
              body.fingerprint, body.box);
    write_records(out, body.pairs, scratch);
    write_records(out, body.manifolds, scratch);
  });
  write_records(out, joints, scratch);
}

void PhysicsState::load(ByteReader& in, unsigned /*saved_version*/) {
  std::uint64_t count = 0;
  in.read(settings_fingerprint, trigger_contacts, began, ended, count);
  for (; count != 0; --count) {
    Entity entity;
    in.read(entity);
    require_sound(entity.index() < World::max_entities && bodies.find(entity.index()) == nullptr);
    BodyState& body = bodies.insert(entity.index());
    body.entity = entity;
    in.read(body.activity, body.next, body.calm_seconds, body.shape_fingerprint, body.fingerprint,
            body.box);
    read_records(in, body.pairs);
    read_records(in, body.manifolds);
    check_loaded(body);
    if (body.activity == Activity::awake) {
      awake.push_back(entity.index());
    }
  }
  read_records(in, joints);
}

Contact contact_of(Entity owner, const Pair& pair, std::span<const Manifold> manifolds) {
  const Manifold& main = *std::ranges::max_element(manifolds, {}, [](const Manifold& manifold) {
    return std::pair(manifold.total_impulse, -manifold.gap);
  });
  Contact contact = contact_between(pair.other, owner, main.world_point, main.world_normal);
  for (const Manifold& manifold : manifolds) {
    contact.impulse += manifold.total_impulse;
  }
  return contact;
}

}  // namespace orrery::physics::detail
