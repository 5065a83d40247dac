// What a module takes from outside, with its types erased.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <orrery/ecs/module.hpp>

namespace orrery {
struct Answer;
}

namespace orrery::detail {

/// One command, on its way to its handler.
struct Call {
  World* world;
  Entity sender;
  /// Its place among those before this tick, which the sender cannot choose as it can its number.
  std::uint64_t turn;
  const std::byte* value;
  std::span<const std::byte> data;
  /// The name of its struct.
  std::string_view command;
  /// It is played if the handler accepts.
  CommandBuffer* commands;
};

struct Intake {
  enum class Kind : std::uint8_t { join, claims, input, command, service_command };

  Kind kind;
  const ComponentType* type;
  // For a command.
  Answer (*handle)(const Call&) = nullptr;
  /// Called once for each world, before any command.
  void (*prepare)(World&) = nullptr;
  bool takes_data = false;
};

template <class T, Intake::Kind Which>
void accept_component(Module& module) {
  static_assert(!component_type<T>.singleton && !component_type<T>.per_chunk,
                "each player has its own, so it cannot be a singleton or a chunk component");
  static constexpr Intake intake{Which, &component_type<T>};
  module.components<T>();
  module.contents().attach(intake);
}

/// What each type of a handler's parameter means: `from(call)`, and perhaps `prepare(world)`.
template <class T>
struct Argument {
  static_assert(sizeof(T*) == 0,
                "after its command, a handler may take World&, Sender, Data, Random, Commands, "
                "Events, Keys, Asset, Assets, Resource, Cache, Now, Logger, CollisionWorld, "
                "Contacts, Navigator and Rewind");
};

}  // namespace orrery::detail
