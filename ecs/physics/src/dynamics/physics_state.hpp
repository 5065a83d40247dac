// All that physics remembers from one step to the next besides components: contacts and joints with
// their impulses, who sleeps with whom, and the latest events. It is a resource, so it is saved,
// cloned and hashed with the world.
#pragma once

#include <tuple>

#include <orrery/ecs/byte_stream.hpp>
#include <orrery/physics/contacts.hpp>

#include "collision/patch.hpp"
#include "space/entity_map.hpp"

namespace orrery::physics::detail {

// The next four are saved as they lie in memory, so they have no padding, and a change to one is a
// new version of the resource.

/// As a PatchPoint, but each place is in its own entity's frame.
struct ContactPoint {
  Vec3 on_a{};
  Vec3 on_b{};
  float radius_a = 0;
  float radius_b = 0;
  /// In the latest sub-step. The next one starts from it.
  float impulse = 0;
};

/// A patch that lasts. `a` is the body that owns it.
struct Manifold {
  /// From b towards a, in b's frame.
  Vec3 normal{};
  std::uint32_t count = 0;
  Vec3 friction_impulse{};
  float twist_impulse = 0;
  // What the latest step made of it, in the world's frame.
  Vec3 world_point{};
  Vec3 world_normal{};
  float total_impulse = 0;
  float gap = 0;
  std::array<ContactPoint, Patch::max_points> points{};
};

/// A body and a collider whose boxes touch. Their manifolds stand until they have moved enough.
struct Pair {
  Entity other{};
  // When the manifolds were found: both shapes, the owner's pose in the other's frame, and the gap
  // up to which none is missing.
  std::uint32_t fingerprint = 0;
  Pose relative{};
  float reach = 0;
  std::uint16_t manifolds = 0;
  /// 1 from its `began` event to its `ended` one.
  std::uint16_t touching = 0;
};

struct JointState {
  static constexpr std::size_t max_rows = 10;

  Entity entity{};
  /// No entity for either, while the joint does nothing.
  Entity body{};
  Entity base{};
  /// Of the joint and of what its bodies hang from. They wake when it changes.
  std::uint64_t fingerprint = 0;
  std::array<float, max_rows> impulses{};
};

enum class Activity : std::uint8_t {
  /// It is static, or kinematic with no velocity.
  still,
  asleep,
  awake,
};

struct BodyState {
  Entity entity{};
  Activity activity = Activity::still;
  /// The index of the next entity of its island, which is a ring, while it is asleep.
  std::uint32_t next = 0;
  /// For how long it has hardly moved.
  float calm_seconds = 0;
  /// That of its proxy.
  std::uint64_t shape_fingerprint = 0;
  // How it was left, unless it is awake. These tell of a change, whatever a cache has seen.
  std::uint64_t fingerprint = 0;
  /// Empty if nothing can rest on it.
  Aabb box{};
  /// A pair belongs to its dynamic body, or to the smaller of two. They are in the order of
  /// `other`, and the manifolds are in their order.
  std::vector<Pair> pairs{};
  std::vector<Manifold> manifolds{};

  /// Calls `visit(pair, manifolds)` for each.
  template <class Self, class Visit>
  static void each_pair(Self& body, const Visit& visit) {
    std::size_t first = 0;
    for (auto& pair : body.pairs) {
      visit(pair, std::span(body.manifolds).subspan(first, pair.manifolds));
      first += pair.manifolds;
    }
  }
};

struct PhysicsState {
  static constexpr std::string_view resource = "physics";
  static constexpr unsigned version = 1;

  void save(ByteWriter& out) const;
  void load(ByteReader& in, unsigned saved_version);

  /// One for each proxy, as of the latest step.
  EntityMap<BodyState> bodies;
  /// The indices of those that are awake, in ascending order.
  std::vector<std::uint32_t> awake;
  /// In the order of their entities.
  std::vector<JointState> joints;
  std::uint64_t settings_fingerprint = 0;
  // These are in the order that Contacts promises.
  std::vector<Contact> trigger_contacts;
  std::vector<Contact> began;
  std::vector<Contact> ended;
};

/// The order of contacts. A solid one and a trigger's can be of the same two only as events.
inline auto order_of(const Contact& contact) {
  return std::tuple(contact.a, contact.b, contact.trigger);
}

/// The normal goes from `one` to `other`, and the result has the two in order.
inline Contact contact_between(Entity one, Entity other, const Vec3& point = {},
                               const Vec3& normal = {}) {
  return one < other ? Contact{one, other, point, normal} : Contact{other, one, point, -normal};
}

/// Sums up the manifolds of a pair that touches.
Contact contact_of(Entity owner, const Pair& pair, std::span<const Manifold> manifolds);

}  // namespace orrery::physics::detail
