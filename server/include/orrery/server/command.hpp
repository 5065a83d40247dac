// Commands from players and services. A command is a struct, and its handler is a function:
//
//   struct Build { Entity worker; float x; float z; };
//   ORRERY_STRUCT(Build, field(worker), field(x, minimum(-500), maximum(500)), field(z));
//
//   Answer build(const Build& order, Sender sender, World& world) {
//     if (world.get<Gold>(sender).coins < 10) return Answer::reject("that costs 10 gold");
//     return Answer::accept(world.create(Position{{order.x, 0, order.z}}, Owner{sender}));
//   }
//   ... accept_command<build>(module);
//
// Handlers run between ticks, one at a time. By then each number is finite and in its field's
// range, and each entity that a player names is its own, unless the field says `any_entity`.
// A handler should reject before it changes anything. One that throws has rejected.
#pragma once

#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include <orrery/ecs/detail/intake.hpp>

namespace orrery {

/// What a command's handler returns. A handler that returns `void` has accepted.
struct Answer {
  /// Accepts the command. `made` is an entity whose id the sender is told, such as one that it
  /// built.
  static Answer accept(Entity made = {}) { return {made, std::nullopt}; }
  /// Rejects the command, with a reason that the sender is told. It undoes nothing that the handler
  /// has changed.
  static Answer reject(std::string reason) { return {{}, std::move(reason)}; }

  /// The entity that an accepted command made, or no entity.
  Entity made;
  /// Why the command was rejected. It is empty if the command was accepted.
  std::optional<std::string> rejection;
};

/// A handler's parameter: the entity of the player or the service that sent the command.
struct Sender : Entity {};

/// A handler's parameter: the bytes that came with the command. They are valid until the handler
/// returns.
struct Data : std::span<const std::byte> {};

/// The component that the server keeps on an entity for each service that has connected.
struct Service {
  /// The name that the service connected with.
  FixedString<64> name;
  /// The sequence number of the service's last command that was accepted.
  std::uint64_t last_command = 0;
};
ORRERY_COMPONENT(Service, field(name), field(last_command));

namespace detail {

template <>
struct Argument<World> {
  static World& from(const Call& call) { return *call.world; }
};

template <>
struct Argument<Sender> {
  static Sender from(const Call& call) { return {call.sender}; }
};

template <>
struct Argument<Data> {
  static Data from(const Call& call) { return {call.data}; }
};

template <>
struct Argument<Random> {
  static Random from(const Call& call) {
    return Random(call.world->settings().seed).fork(~call.world->time().tick).fork(call.turn);
  }
};

template <>
struct Argument<Commands> {
  // A job may be what applies the command.
  static Commands from(const Call& call) { return {*call.commands, {.of_job = true}}; }
};

template <class T>
void prepare_argument([[maybe_unused]] World& world) {
  if constexpr (requires { Argument<T>::prepare(world); }) {
    Argument<T>::prepare(world);
  }
}

template <auto Handler, class Result, class Command, class... Rest>
constexpr Intake intake_of(Intake::Kind kind, Result (* /*signature*/)(Command, Rest...)) {
  using Type = std::remove_cvref_t<Command>;
  static_assert(Declared<Type>, "a handler first takes a struct declared with ORRERY_STRUCT");
  const auto handle = [](const Call& call) {
    const auto run = [&] {
      return Handler(load<Type>(call.value), Argument<std::remove_cvref_t<Rest>>::from(call)...);
    };
    if constexpr (std::is_void_v<Result>) {
      run();
      return Answer::accept();
    } else {
      return run();
    }
  };
  return {kind, &authored_type<Type>, handle,
          []([[maybe_unused]] World& world) {
            (prepare_argument<std::remove_cvref_t<Rest>>(world), ...);
          },
          (std::is_same_v<std::remove_cvref_t<Rest>, Data> || ...)};
}

template <auto Handler, Intake::Kind Which>
inline constexpr Intake handler_intake = intake_of<Handler>(Which, +Handler);

}  // namespace detail

/// Lets players send the struct that the handler takes as its first parameter.
template <auto Handler>
void accept_command(Module& module) {
  module.contents().attach(detail::handler_intake<Handler, detail::Intake::Kind::command>);
}

/// Lets services send the struct that the handler takes as its first parameter. A service may name
/// any entity.
template <auto Handler>
void accept_service_command(Module& module) {
  module.contents().attach(detail::handler_intake<Handler, detail::Intake::Kind::service_command>);
}

}  // namespace orrery
