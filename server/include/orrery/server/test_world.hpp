// An application's world for tests, with no network and no clock:
//
//   TestWorld game(application());
//   const Entity ann = game.join(Name{"ann"});
//   game.input(ann, Steer{.x = 1});
//   game.tick(60);
//   EXPECT_GT(game.world().get<Position>(ann).x, 0);
//
// What a test sends passes the same checks as what a client sends. A call that cannot be done
// throws Error.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <orrery/ecs/world.hpp>
#include <orrery/server/command.hpp>
#include <orrery/server/server_main.hpp>

namespace orrery {

/// The scene and the settings of a TestWorld.
struct TestOptions {
  /// A scene's file, or a built-in scene's name. Empty means the default scene.
  std::string scene{};
  /// Values for the scene's parameters, each as PARAM=VALUE.
  std::vector<std::string> set{};
  /// The world's seed and tick rate.
  WorldSettings world{};
  /// How many threads run the systems. It does not change the results.
  unsigned threads = 1;
};

/// Runs a game's world in a test, with players and services that the test drives.
class TestWorld {
 public:
  /// Installs the scene's modules, and loads the scene. No tick has run yet.
  explicit TestWorld(const Application& application, const TestOptions& options = {});
  TestWorld(const TestWorld&) = delete;
  TestWorld& operator=(const TestWorld&) = delete;
  /// Destroys the world, which ends all references to `world()`.
  ~TestWorld();

  /// Adds a player with this join payload, and returns its entity. It is Joining in the next tick.
  template <ValueComponent Payload>
  Entity join(const Payload& payload, std::string_view account = {}) {
    return join_with({erased(payload)}, account);
  }
  /// Adds a player whose token has these claims, and returns its entity. See accept_claims().
  template <ValueComponent Payload, ValueComponent Claims>
  Entity join(const Payload& payload, std::string_view account, const Claims& claims) {
    return join_with({erased(payload), erased(claims)}, account);
  }
  /// Makes a player leave: it is Leaving in the next tick.
  void leave(Entity player);
  /// Returns the entity of the service with this name, for `send`.
  Entity service(std::string_view name);

  /// Sets a player's inputs, which hold until the next call. Any left out return to their defaults.
  template <ValueComponent... Inputs>
  void input(Entity player, const Inputs&... inputs) {
    input_seeing(player, world().time().tick, inputs...);
  }
  /// Sets the inputs of a player who lags, and is seeing an earlier tick. See Player::seen_tick.
  template <ValueComponent... Inputs>
  void input_seeing(Entity player, std::uint64_t seen_tick, const Inputs&... inputs) {
    set_inputs(player, seen_tick, 0, {erased(inputs)...});
  }
  /// Sets the inputs of a player who is drawing between two ticks, to test a Rewind. The tick is
  /// rounded to the nearest 256th. The player's link counts as slow enough for the world's limit,
  /// and it gets a snapshot of every tick.
  template <ValueComponent... Inputs>
  void input_drawing(Entity player, double tick, const Inputs&... inputs) {
    const std::uint64_t fractions = fractions_in(tick);
    set_inputs(player, fractions / 256, static_cast<std::uint8_t>(fractions % 256),
               {erased(inputs)...});
  }

  /// Runs the handler of a player's or a service's command at once, and returns its answer. If the
  /// handler throws, the answer is the one that a client gets, and `log` has the cause.
  template <detail::Declared Command>
  Answer send(Entity sender, const Command& command, std::span<const std::byte> data = {}) {
    return send_erased(sender, erased(command), data);
  }

  /// Runs `count` ticks, as fast as it can.
  void tick(unsigned count = 1);

  /// Saves the world and starts again from the save, as a server does. References to the old
  /// `world()` are then no longer valid, but entities' ids are. The events of commands that were
  /// sent since the last tick are lost.
  void restart();
  /// Restarts with a later version of the game and that version's scene, to test an upgrade.
  void restart(const Application& upgraded);

  /// Returns the lines that a server would have logged so far: warnings about the modules, what
  /// handlers threw, and what Loggers wrote. Warnings and errors also go to stderr.
  [[nodiscard]] const std::vector<std::string>& log() const;

  /// Returns the events of one type that the last call of `tick` sent, in order. Given a player or
  /// a service, it returns only the events for that one. Every area counts as being in a player's
  /// view.
  template <detail::Declared Event>
  [[nodiscard]] std::vector<Event> events(Entity recipient = {}) const {
    std::vector<Event> found;
    for (const auto& bytes : erased_events(detail::authored_type<Event>, recipient)) {
      found.push_back(detail::load<Event>(bytes.data()));
    }
    return found;
  }

  /// Returns the world, to read it and to arrange what a test needs.
  [[nodiscard]] World& world();

 private:
  struct State;
  using Erased = detail::ComponentValue;

  template <class T>
  static Erased erased(const T& value) {
    return {&detail::authored_type<T>, &value};
  }

  Entity join_with(std::initializer_list<Erased> values, std::string_view account);
  static std::uint64_t fractions_in(double tick);
  void set_inputs(Entity player, std::uint64_t seen_tick, std::uint8_t seen_fraction,
                  std::initializer_list<Erased> values);
  Answer send_erased(Entity sender, Erased command, std::span<const std::byte> data);
  [[nodiscard]] std::vector<std::vector<std::byte>> erased_events(const ComponentType& type,
                                                                  Entity recipient) const;

  std::unique_ptr<State> state_;
};

}  // namespace orrery
