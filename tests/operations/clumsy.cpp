// A server whose systems each make one mistake, at tick 20. A scene switches on the one it wants.
#include <csignal>
#include <limits>
#include <thread>

#include <orrery/ecs/logger.hpp>
#include <orrery/server.hpp>

namespace {

using namespace orrery;

struct Door {
  float width = 0;
  bool open = false;
  bool locked = false;
};
ORRERY_COMPONENT(Door, field(width), field(open));

struct Knock {};
ORRERY_STRUCT(Knock);

struct Guest {
  FixedString<16> name;
};
ORRERY_COMPONENT(Guest, field(name));

constexpr std::uint64_t doomed_tick = 20;

[[gnu::noinline]] void fall_over() {
  std::raise(SIGSEGV);
  std::abort();
}

[[gnu::noinline]] std::uint64_t descend(std::uint64_t depth) {  // NOLINT(misc-no-recursion)
  const volatile std::uint64_t kept = depth;
  return kept == std::numeric_limits<std::uint64_t>::max() ? 0 : descend(depth + 1) ^ kept;
}

void crash(const Position& /*position*/, const Time& time) {
  if (time.tick == doomed_tick) {
    fall_over();
  }
}

void overflow(Position& position, const Time& time) {
  position.x = time.tick == doomed_tick ? static_cast<float>(descend(0)) : 0;
}

void spoil(Position& position, const Time& time) {
  position.z = square_root(static_cast<float>(doomed_tick - 1) - static_cast<float>(time.tick));
}

void chatter(const Time& time, Logger log) {
  if (time.tick % doomed_tick == 0) {
    log.warn("a line\nand {} more", 1);
  }
}

void dawdle(const Time& /*time*/) { std::this_thread::sleep_for(std::chrono::milliseconds(200)); }

void hang(const Time& time) {
  if (time.tick == doomed_tick) {
    std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

void peek(Door /*door*/) {}

void knock(const Knock& /*knock*/) { std::abort(); }

void install(Module& module) {
  module.system<crash>("crash").enabled(false);
  module.system<overflow>("overflow").enabled(false);
  module.system<spoil>("spoil").enabled(false);
  module.system<chatter>("chatter").enabled(false);
  module.system<dawdle>("dawdle").enabled(false);
  module.system<hang>("hang").enabled(false);
  module.system<peek>("peek");
  accept_join<Guest>(module);
  accept_command<knock>(module);
}

}  // namespace

int main(int argc, char** argv) {
  return server_main(argc, argv, {.name = "clumsy", .modules = {{"clumsy", install}}});
}
