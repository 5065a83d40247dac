// Baking turns what is friendly to write in a scene into what is fast to run. A baker is a function
// of a struct declared with ORRERY_STRUCT, which scenes then write as they would a component:
//
//   struct Spin { float degrees_per_second; };
//   ORRERY_STRUCT(Spin, field(degrees_per_second));
//   RotationSpeed bake(const Spin& spin) { return {to_radians(spin.degrees_per_second)}; }
//   ... module.baker<bake>();
//
// To give more than one component, it takes a Baker& too. It refuses a value by throwing Error.
#pragma once

#include <cstddef>
#include <cstdint>

#include <orrery/ecs/component.hpp>

namespace orrery {

/// Entity fields hold stand-ins while a scene is baked. They may be copied, and nothing else.
class Baker {
 public:
  Baker() = default;
  Baker(const Baker&) = delete;
  Baker& operator=(const Baker&) = delete;
  virtual ~Baker() = default;

  template <ValueComponent T>
  void add(const T& value = {}) {
    put(component_type<T>, &value);
  }

  template <BufferComponent T>
  void append(const T& element) {
    put(component_type<T>, &element);
  }

  /// Says that this entity will have a system instantiate the prefab so many times. A scene that
  /// would pass the limit on entities is then refused when it is read.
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
