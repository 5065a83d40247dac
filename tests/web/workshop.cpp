// A server for the inspector's tests, with what no shipped scene has: an enableable component, a
// buffer, a shared value, nested groups, and systems that an edit can make throw or hang.
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <limits>
#include <stdexcept>
#include <thread>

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

}  // namespace
}  // namespace workshop

int main(int argc, char** argv) {
  return orrery::server_main(argc, argv,
                             {.modules = {{"workshop", workshop::install}},
                              .scenes = {{"workshop", "modules = [\"workshop\"]\n"}}});
}
