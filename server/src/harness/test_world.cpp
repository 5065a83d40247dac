#include <bit>
#include <cmath>
#include <iostream>
#include <limits>

#include <orrery/ecs/logger.hpp>
#include <orrery/protocol/printable.hpp>
#include <orrery/protocol/struct.hpp>
#include <orrery/server/test_world.hpp>

#include "base/input_error.hpp"
#include "base/log.hpp"
#include "persistence/restorable_simulation.hpp"
#include "simulation/entry_applier.hpp"
#include "simulation/lag_bound.hpp"

namespace orrery {

using protocol::Use;
using server::Entry;

struct TestWorld::State {
  State(Application own_application, const TestOptions& options)
      : application(std::move(own_application)),
        open{.simulation = {.world = options.world,
                            .threads = options.threads,
                            .overrides = options.set,
                            .built_in_scenes = application.scenes},
             .scene = options.scene} {
    adopt(std::make_unique<server::RestorableSimulation>(application, open));
  }

  [[nodiscard]] server::Simulation& simulation() const { return restorable->simulation(); }

  void adopt(std::unique_ptr<server::RestorableSimulation> next) {
    restorable = std::move(next);
    warn(simulation().module_warnings());
    set_log_sink(simulation().world(), [this](const LogLine& line) {
      if (line.level == LogLine::Level::info) {
        log.push_back(line.text());
      } else {
        warn(std::array{line.text()});
      }
    });
  }

  void warn(std::span<const std::string> warnings) {
    for (const std::string& warning : warnings) {
      std::cerr << protocol::printable(log.emplace_back(warning)) << '\n';
    }
  }

  void restart(const Application& next, bool replace_scene) {
    server::OpenOptions options = open;
    options.simulation.built_in_scenes = next.scenes;
    options.replace_scene = replace_scene;
    const std::string scene = open.scene.empty() ? simulation().name() : open.scene;
    options.scene = replace_scene ? scene : "";
    server::Log server_log;
    try {
      adopt(std::make_unique<server::RestorableSimulation>(next, options, restorable->checkpoint(),
                                                           server_log));
    } catch (const server::InputError& error) {
      throw Error(error.what());
    }
    events.clear();
  }

  /// `what` is the use in words.
  [[nodiscard]] std::uint16_t position_of(const ComponentType& type, Use use,
                                          const std::string& what) const {
    if (const auto found =
            protocol::find_struct(simulation().applier().structs(), use, type.name)) {
      return *found;
    }
    throw Error(std::string(type.name) + " is not " + what + " in this world");
  }

  [[nodiscard]] protocol::Value encode(Erased value, Use use, const std::string& what) const {
    return {
        position_of(*value.type, use, what),
        server::StructCodec(*value.type, use).encode(static_cast<const std::byte*>(value.bytes))};
  }

  [[nodiscard]] server::LagBound lag_bound() const {
    return {simulation(), std::numeric_limits<double>::infinity(), 1};
  }

  // NOLINTNEXTLINE(readability-make-member-function-const): it changes the world.
  Entity insist(const Entry& entry) { return insist_on(simulation().apply(entry)); }

  static Entity insist_on(const protocol::Answer& answer) {
    if (answer.outcome != protocol::Outcome::accepted) {
      throw Error(answer.reason);
    }
    return std::bit_cast<Entity>(answer.entity);
  }

  [[nodiscard]] bool reaches(const detail::Recipients& to, Entity recipient) const {
    using Kind = detail::Recipients::Kind;
    const World& world = simulation().world();
    if (to.kind == Kind::player) {
      return to.player == recipient;
    }
    if (world.has<Service>(recipient) || to.kind == Kind::outbox) {
      return world.has<Service>(recipient) && (to.kind == Kind::outbox || to.kind == Kind::all);
    }
    const auto* seat = world.find<Seat>(recipient);
    return seat != nullptr &&
           (to.kind == Kind::all || to.kind == Kind::area || (seat->teams & to.teams) != 0);
  }

  Application application;
  server::OpenOptions open;
  std::vector<std::string> log;
  std::unique_ptr<server::RestorableSimulation> restorable;
  std::vector<server::OutgoingEvent> events;
  std::uint64_t commands = 0;
};

TestWorld::TestWorld(const Application& application, const TestOptions& options) {
  try {
    state_ = std::make_unique<State>(application, options);
  } catch (const server::InputError& error) {
    throw Error(error.what());
  }
}

TestWorld::~TestWorld() = default;

World& TestWorld::world() { return state_->simulation().world(); }

void TestWorld::restart() { state_->restart(state_->application, false); }

void TestWorld::restart(const Application& upgraded) {
  state_->restart(upgraded, true);
  state_->application = upgraded;
}

const std::vector<std::string>& TestWorld::log() const { return state_->log; }

Entity TestWorld::join_with(std::initializer_list<Erased> values, std::string_view account) {
  Entry entry{.kind = Entry::Kind::join, .name = std::string(account)};
  for (const Erased& value : values) {
    entry.values.push_back(entry.values.empty()
                               ? state_->encode(value, Use::join, "the join payload")
                               : state_->encode(value, Use::claims, "the claims"));
  }
  return state_->insist(entry);
}

void TestWorld::leave(Entity player) {
  state_->insist({.kind = Entry::Kind::leave, .who = player});
}

Entity TestWorld::service(std::string_view name) {
  return state_->insist({.kind = Entry::Kind::enlist, .name = std::string(name)});
}

std::uint64_t TestWorld::fractions_in(double tick) {
  if (std::isnan(tick) || tick < 0 || tick > 1e15) {
    throw Error("the tick that a player is drawing must be from 0 to 10^15");
  }
  return static_cast<std::uint64_t>(std::round(tick * 256));
}

void TestWorld::set_inputs(Entity player, std::uint64_t seen_tick, std::uint8_t seen_fraction,
                           std::initializer_list<Erased> values) {
  protocol::Input input{world().time().tick + 1, seen_tick, {}, seen_fraction};
  for (const Erased& value : values) {
    input.values.push_back(state_->encode(value, Use::input, "an input"));
  }
  State::insist_on(state_->lag_bound().apply_input(player, std::move(input)));
}

Answer TestWorld::send_erased(Entity sender, Erased command, std::span<const std::byte> data) {
  protocol::Value value = world().has<Service>(sender)
                              ? state_->encode(command, Use::service_command, "a service's command")
                              : state_->encode(command, Use::command, "a player's command");
  value.data.assign(data.begin(), data.end());
  if (world().has<Player>(sender)) {
    state_->lag_bound().renew(sender);
  }
  const protocol::Answer answer = state_->simulation().apply(
      {.who = sender, .sequence = ++state_->commands, .values = {std::move(value)}});
  state_->warn(state_->simulation().take_entry_warnings());
  return answer.outcome == protocol::Outcome::accepted
             ? Answer::accept(std::bit_cast<Entity>(answer.entity))
             : Answer::reject(answer.reason);
}

void TestWorld::tick(unsigned count) {
  state_->events.clear();
  for (unsigned done = 0; done < count; ++done) {
    state_->simulation().tick();
    state_->warn(state_->simulation().warnings());
    const auto events = state_->simulation().applier().events();
    state_->events.insert(state_->events.end(), events.begin(), events.end());
  }
}

std::vector<std::vector<std::byte>> TestWorld::erased_events(const ComponentType& type,
                                                             Entity recipient) const {
  const std::uint16_t position = state_->position_of(type, Use::event, "an event");
  const server::StructCodec codec(type, Use::event);
  std::vector<std::vector<std::byte>> found;
  for (const auto& [to, value] : state_->events) {
    if (value.type == position && (!recipient || state_->reaches(to, recipient))) {
      codec.decode(value.words, found.emplace_back());
    }
  }
  return found;
}

}  // namespace orrery
