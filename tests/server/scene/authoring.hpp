// A module with one component of each kind and two bakers, and ways to load scenes that use it.
#pragma once

#include <gmock/gmock.h>

#include <orrery/ecs/module.hpp>

#include "base/input_error.hpp"
#include "ecs/kinds.hpp"
#include "simulation/simulation.hpp"
#include "support/scratch.hpp"
#include "support/throws.hpp"

namespace orrery::test {

struct Label {
  FixedString<12> text;
  std::array<std::uint8_t, 2> marks{};
};
ORRERY_COMPONENT(Label, field(text), field(marks, maximum(9)));

struct Dozens {
  int count = 0;
  int extra = 0;
};
ORRERY_STRUCT(Dozens, field(count), field(extra));

struct Patrol {
  Entity guard;
  int stops = 0;
};
ORRERY_STRUCT(Patrol, field(guard), field(stops));

inline void install_kinds(Module& module) {
  module.components<Marked, Team, Link, Shield, Stunned, Stop, Lease, Total, Leader, Peak, Label>();
  module.baker<[](const Dozens& dozens) { return Count{(12 * dozens.count) + dozens.extra}; }>();
  module.baker<[](const Patrol& patrol, Baker& baker) {
    if (patrol.stops < 0) {
      throw Error("stops cannot be negative");
    }
    for (int stop = 0; stop < patrol.stops; ++stop) {
      baker.append(Stop{stop, patrol.guard});
    }
    baker.add<Marked>();
  }>();
  module.system<[](Count& count) { ++count.value; }>("count up");
  module.system<[](Count& count) { count.value *= 10; }>("times ten").enabled(false);
}

class Authoring : public testing::Test {
 protected:
  /// The text starts on line 2.
  World& load_text(const std::string& text, std::vector<std::string> overrides = {}) {
    const std::array modules{NamedModule{"kinds", install_kinds}};
    const std::array built_in{BuiltInScene{"stock", "[entities.a]\nCount = [70]"}};
    simulation = std::make_unique<server::Simulation>(
        server::find_scene(scratch.write("main.toml", "modules = ['kinds']\n" + text), {}), modules,
        server::SimulationOptions{.overrides = std::move(overrides), .built_in_scenes = built_in});
    return simulation->world();
  }

  /// Without the scratch folder's path.
  std::string mistake(const std::string& text) {
    std::string message = message_of<server::InputError>([&] { load_text(text); });
    for (std::size_t at = 0; (at = message.find(scratch.path(""))) != std::string::npos;) {
      message.erase(at, scratch.path("").size());
    }
    return message;
  }

  void save(const std::string& name, const std::string& text) const {
    static_cast<void>(scratch.write(name, text));
  }

  template <class... Filters>
  std::vector<Entity> all() {
    return Query<Filters...>(simulation->world()).entities();
  }

  Scratch scratch;
  std::unique_ptr<server::Simulation> simulation;
};

}  // namespace orrery::test
