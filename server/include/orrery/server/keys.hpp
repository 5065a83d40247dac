// Finding entities by the names that the world outside has for them, such as a vehicle's number.
//
//   void report(const Report& report, Keys keys, World& world) {
//     Entity bus = keys.find(report.vehicle.view());
//     if (!bus) bus = world.create(ExternalKey{report.vehicle}, Position{});
//   }
#pragma once

#include <string_view>

#include <orrery/ecs/detail/intake.hpp>

namespace orrery {

/// A component that gives an entity a name from the outside world, for Keys to find it by.
struct ExternalKey {
  FixedString<64> key;  ///< The name, of up to 64 bytes.
};
ORRERY_COMPONENT(ExternalKey, field(key));

namespace detail {
class KeyIndex;
}

/// A parameter of systems and handlers that finds entities by their ExternalKey.
class Keys {
 public:
  /// Makes one in code that has the World.
  explicit Keys(World& world);

  /// Returns the entity with this key, or no entity. If several have it, the lowest id is returned.
  /// Prefabs do not count.
  [[nodiscard]] Entity find(std::string_view key) const;

 private:
  friend detail::Parameter<Keys>;
  void refresh() const;

  detail::KeyIndex* index_;
  /// The world may change between two calls.
  bool live_ = true;
};

namespace detail {

template <>
struct Parameter<Keys> {
  static constexpr unsigned need = needs::nothing;
  explicit Parameter(SystemSetup& setup) : reads(setup), keys(setup.host()) { keys.live_ = false; }
  void prepare() const { keys.refresh(); }
  [[nodiscard]] auto open(const Task& /*task*/) const { return same_for_every_row(keys); }
  /// It puts the system after those that write keys.
  Parameter<Lookup<ExternalKey>> reads;
  Keys keys;
};

template <>
struct Argument<Keys> {
  static Keys from(const Call& call) { return Keys(*call.world); }
};

}  // namespace detail

}  // namespace orrery
