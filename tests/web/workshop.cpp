// A server for the inspector's tests, with what no shipped scene has: an enableable component, a
// buffer, a shared value, nested groups, and systems that an edit can make throw or hang. Its
// second scene has systems that draw.
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <limits>
#include <stdexcept>
#include <thread>

#include <orrery/ecs/debug_draw.hpp>
#include <orrery/server.hpp>

namespace workshop {

struct Lamp {
  float watts = 40;
  float lifetime = std::numeric_limits<float>::infinity();
  std::uint32_t ticks_lit = 0;
};
ORRERY_COMPONENT(Lamp, enableable, field(watts), field(lifetime), field(ticks_lit));

struct Waypoint {
  float x = 0;
  orrery::FixedString<24> name;
};
ORRERY_COMPONENT(Waypoint, buffer, field(x), field(name));

struct Size {
  std::uint32_t number = 0;
};
ORRERY_COMPONENT(Size, shared, field(number));

struct Fuse {
  float amperes = 1;
};
ORRERY_COMPONENT(Fuse, field(amperes));

struct Tank {
  float litres = 0;
};
ORRERY_COMPONENT(Tank, field(litres, maximum(1)));

struct Jam {};
ORRERY_COMPONENT(Jam);

/// It goes along x.
struct Cart {
  float metres_per_tick = 0;
  orrery::FixedString<48> name;
};
ORRERY_COMPONENT(Cart, field(metres_per_tick), field(name));

/// So many rows and columns, a metre apart.
struct Shelves {
  std::uint32_t side = 0;
};
ORRERY_COMPONENT(Shelves, field(side));

namespace {

void burn(Lamp& lamp) { lamp.ticks_lit += lamp.watts > 10 ? 1 : 0; }

void overfill(Tank& tank) { tank.litres = 2; }

void check_fuses(const Fuse& fuse) {
  if (fuse.amperes > 13) {
    throw std::runtime_error("the fuse has blown");
  }
}

// It holds up the tick until the file that WORKSHOP_RELEASE names is there.
void jam(orrery::Require<orrery::With<Jam>> /*jammed*/) {
  const char* release = std::getenv("WORKSHOP_RELEASE");
  while (release != nullptr && !std::filesystem::exists(release)) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

void install(orrery::Module& module) {
  module.components<Waypoint, Size>();
  module.group("power");
  module.group("lighting").in("power");
  module.system<burn>("burn").in("lighting");
  module.system<check_fuses>("check_fuses").in("power");
  module.system<overfill>("overfill");
  module.system<jam>("jam");
}

void roll(orrery::Position& position, const Cart& cart) { position.x += cart.metres_per_tick; }

void show_carts(const orrery::Position& position, const Cart& cart, const orrery::Time& time,
                orrery::DebugDraw draw) {
  const orrery::Vec3 top = position + (orrery::up * 2);
  draw.box(position, {2, 1.2F, 1.2F}, orrery::axis_angle(orrery::up, 0.5F), {255, 40, 40});
  draw.sphere(position, 1.5F, {40, 255, 40});
  draw.line(position, top, {255, 190, 40});
  draw.label(top, "tick", static_cast<double>(time.tick));
  draw.label(top, cart.name.view(), {255, 190, 40});
}

void show_shelves(const Shelves& shelves, orrery::DebugDraw draw) {
  const float half = static_cast<float>(shelves.side) / 2;
  for (std::uint32_t row = 0; row < shelves.side; ++row) {
    for (std::uint32_t column = 0; column < shelves.side; ++column) {
      const orrery::Vec3 place{static_cast<float>(column) - half, 0,
                               static_cast<float>(row) - half};
      draw.box(place, {0.5F, 0.5F, 0.5F}, {}, {60, 150, 255});
      draw.label(place, "row", row);
    }
  }
}

void install_yard(orrery::Module& module) {
  module.system<roll>("roll");
  module.system<show_carts>("show_carts");
  module.system<show_shelves>("show_shelves").every(4);
}

/// It has nothing to do with that of physics.
struct Collider {
  std::uint8_t shape = 0;
  float radius = 1;
};
ORRERY_COMPONENT(Collider, replicated, field(shape), field(radius));

void install_arcade(orrery::Module& module) { module.components<Collider>(); }

}  // namespace
}  // namespace workshop

int main(int argc, char** argv) {
  return orrery::server_main(argc, argv,
                             {.modules = {{"workshop", workshop::install},
                                          {"yard", workshop::install_yard},
                                          {"arcade", workshop::install_arcade}},
                              .scenes = {{"workshop", "modules = [\"workshop\"]\n"},
                                         {"yard", "modules = [\"yard\"]\n"},
                                         {"arcade", "modules = [\"arcade\"]\n"}}});
}
