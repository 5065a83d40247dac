// The workloads that change a world's structure or reach entities by id, the same for every side.
// Each side keeps one world for all its timed runs, so none is measured on memory that is new to
// it.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <random>
#include <span>

#include "motion.hpp"
#include "resident.hpp"

namespace orrery::bench {

enum class Chore : std::uint8_t { create, destroy, add_and_remove, get, hold };

enum class Form : std::uint8_t {
  /// A call for each entity. Components are added and removed in the order of creation.
  one_by_one,
  /// The same in random order.
  shuffled,
  /// Recorded in random order, and played back.
  deferred,
  /// One call for a count, a list or a whole query.
  at_once,
};

struct Errand {
  Chore chore;
  Form form;
  std::size_t entities;
};

struct PeerRotation {
  float x = 0, y = 0, z = 0, w = 1;
};

struct PeerSerial {
  std::uint32_t number;
};

struct PeerLoad {
  std::uint64_t grams;
};

/// What one entity adds to a side's digest. `serial` and `load` may be null.
template <class Position, class Velocity, class Rotation, class Serial, class Load>
std::uint64_t digest(const Position& position, const Velocity& velocity, const Rotation& rotation,
                     const Serial* serial, const Load* load) {
  return (digest(position) + (3 * digest(velocity)) + static_cast<std::uint64_t>(rotation.w) +
          (load != nullptr ? load->grams : 0)) *
         (serial != nullptr ? serial->number + 1 : 1);
}

/// It measures the memory that a new world takes, without the list of its ids.
template <class Side>
Contender hold_entities(const std::string& name, std::size_t count) {
  const auto side = std::make_shared<std::optional<Side>>();
  return {.name = name,
          .run =
              [=] {
                side->emplace().populate(count);
                (*side)->ids = decltype(Side::ids)();
              },
          .result = [=] { return side->value().digest(); },
          .meter = resident_bytes,
          .prepare = [=] { side->reset(); }};
}

/// A side's `create` gives each entity a position, a velocity and a rotation, and its `populate`
/// a serial number too. Both leave the entities in `ids`.
template <class Side>
Contender run_errand(const std::string& name, Errand errand) {
  if (errand.chore == Chore::hold) {
    return hold_entities<Side>(name, errand.entities);
  }
  struct State {
    Side side;
    decltype(Side::ids) order;
    std::uint64_t sum = 0;
  };
  const auto state = std::make_shared<State>();
  const Form form = errand.form;
  const std::size_t count = errand.entities;
  const auto populate = [state, count](bool shuffled) {
    state->side.populate(count);
    state->order = state->side.ids;
    if (shuffled) {
      std::ranges::shuffle(state->order, std::mt19937(1));  // NOLINT(cert-msc*): the same for all.
    }
  };
  const auto digest = [state] { return state->side.digest(); };
  switch (errand.chore) {
    case Chore::create:
      return {.name = name,
              .run = [=] { state->side.create(count, form); },
              .result = digest,
              .prepare = [=] { state->side.clear(); }};
    case Chore::destroy:
      return {.name = name,
              .run = [=] { state->side.destroy(state->order, form); },
              .result =
                  [=] {
                    populate(true);
                    state->side.destroy(std::span(state->order).first(count / 2), form);
                    return digest();
                  },
              .prepare = [=] { populate(true); }};
    case Chore::add_and_remove:
      populate(form == Form::shuffled || form == Form::deferred);
      return {.name = name,
              .run =
                  [=] {
                    state->side.add(state->order, form);
                    state->side.remove(state->order, form);
                  },
              .result =
                  [=] {
                    const std::uint64_t without = digest();
                    state->side.add(state->order, form);
                    return (without << 1U) + digest();
                  }};
    default:
      populate(true);
      return {.name = name,
              .run = [=] { state->sum = state->side.get(state->order, form); },
              .result = [=] { return state->sum; }};
  }
}

/// The position of the entity with this serial number.
template <class Position>
Position position_of(std::size_t serial) {
  return velocity_of<Position>(serial / 3);
}

inline constexpr std::uint64_t load_grams = 1000;

Contender orrery_errand(const std::string& name, Errand errand);
Contender arrays_errand(Errand errand);
Contender entt_errand(const std::string& name, Errand errand);

}  // namespace orrery::bench
