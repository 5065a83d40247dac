// Baking turns what is friendly to write in a scene into what is fast to run. A baker is a function
// of a struct declared with ORRERY_STRUCT, which scenes then write as they would a component:
//
//   struct Spin { float degrees_per_second; };
//   ORRERY_STRUCT(Spin, field(degrees_per_second));
//   RotationSpeed bake(const Spin& spin) { return {to_radians(spin.degrees_per_second)}; }
//   ... module.baker<bake>();
//
// A baker that gives more than one component also takes a `Baker&`. A baker refuses a value by
// throwing Error.
#pragma once

#include <cstddef>
#include <cstdint>

#include <orrery/ecs/component.hpp>

namespace orrery {

/// A baker function's second parameter, through which it adds components to the entity being baked.
/// Entity fields hold placeholders while a scene is baked, so copy them and do nothing else with
/// them.
class Baker {
 public:
  /// Only Orrery makes a Baker, when it reads a scene.
  Baker() = default;
  Baker(const Baker&) = delete;
  Baker& operator=(const Baker&) = delete;
  /// A Baker lasts only until its scene has been baked, so do not keep a reference to it.
  virtual ~Baker() = default;

  /// Adds a component to the entity being baked.
  template <ValueComponent T>
  void add(const T& value = {}) {
    put(component_type<T>, &value);
  }

  /// Appends an element to the entity's buffer of T.
  template <BufferComponent T>
  void append(const T& element) {
    put(component_type<T>, &element);
  }

  /// Declares that a system will instantiate the prefab `copies` times for this entity. A scene
  /// that would pass the limit on entities is then refused when it is read.
  virtual void will_spawn(Entity prefab, std::uint64_t copies) = 0;

 private:
  virtual void put(const ComponentType& type, const void* value) = 0;
};

namespace detail {

struct BakerDefinition {
  const ComponentType* authored;
  void (*bake)(const std::byte* authored, Baker& baker);
};

template <Declared T>
inline constexpr ComponentType authored_type = describe_component<T>();

}  // namespace detail

}  // namespace orrery
