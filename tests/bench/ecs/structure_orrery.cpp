// Orrery's side of the structural workloads, through the public calls of World and Commands.
#include <orrery/ecs/commands.hpp>
#include <orrery/ecs/query.hpp>
#include <orrery/ecs/transform.hpp>

#include "structure.hpp"

namespace orrery::bench {
namespace {

struct Drift : Vec3 {};
ORRERY_COMPONENT(Drift, field(x), field(y), field(z));

struct Serial {
  std::uint32_t number = 0;
};
ORRERY_COMPONENT(Serial, field(number));

struct Load {
  std::uint64_t grams = 0;
};
ORRERY_COMPONENT(Load, field(grams));

class OrrerySide {
 public:
  std::vector<Entity> ids;

  void create(std::size_t count, Form form) {
    const auto position = position_of<Position>(0);
    const auto drift = velocity_of<Drift>(1);
    if (form == Form::at_once) {
      ids = world_.create_many(count, position, drift, Rotation{});
      return;
    }
    ids.resize(count);
    for (Entity& id : ids) {
      id = world_.create(position, drift, Rotation{});
    }
  }

  void populate(std::size_t count) {
    ids.resize(count);
    for (std::uint32_t serial = 0; serial < count; ++serial) {
      ids[serial] = world_.create(position_of<Position>(serial), velocity_of<Drift>(serial),
                                  Rotation{}, Serial{serial});
    }
  }

  void clear() { world_.destroy(ids); }

  void destroy(std::span<const Entity> order, Form form) {
    if (form == Form::at_once) {
      world_.destroy(order);
      return;
    }
    for (const Entity id : order) {
      world_.destroy(id);
    }
  }

  void add(std::span<const Entity> order, Form form) {
    change(order, form, [](auto& target, const auto& whom) { target.add(whom, Load{load_grams}); });
  }

  void remove(std::span<const Entity> order, Form form) {
    change(order, form, [](auto& target, const auto& whom) { target.template remove<Load>(whom); });
  }

  [[nodiscard]] std::uint64_t get(std::span<const Entity> order, Form form) const {
    std::uint64_t sum = 0;
    if (form == Form::at_once) {
      for (const Position& position : world_.get<Position>(order)) {
        sum += bench::digest(position);
      }
      return sum;
    }
    for (const Entity id : order) {
      sum += bench::digest(world_.get<Position>(id));
    }
    return sum;
  }

  std::uint64_t digest() {
    std::uint64_t sum = 0;
    Query<const Position, const Drift, const Rotation, const Serial*, const Load*>(world_).each(
        [&](const auto&... components) { sum += bench::digest(components...); });
    return sum;
  }

 private:
  template <class Change>
  void change(std::span<const Entity> order, Form form, const Change& apply) {
    if (form == Form::at_once) {
      apply(world_, Batch(everyone_));
    } else if (form == Form::deferred) {
      const Commands commands = buffer_.writer();
      for (const Entity id : order) {
        apply(commands, id);
      }
      buffer_.play(world_);
    } else {
      for (const Entity id : order) {
        apply(world_, id);
      }
    }
  }

  World world_;
  Query<With<Serial>> everyone_{world_};
  CommandBuffer buffer_;
};

}  // namespace

Contender orrery_errand(const std::string& name, Errand errand) {
  return run_errand<OrrerySide>(name, errand);
}

}  // namespace orrery::bench
