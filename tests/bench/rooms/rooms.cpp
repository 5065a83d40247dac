// What a small world costs a server that has many. Only the server's CPU time counts, although the
// players run on the same machine.
#include <algorithm>
#include <csignal>
#include <ctime>
#include <future>
#include <thread>

#include <fmt/format.h>

#include "played_rooms.hpp"
#include "workloads.hpp"

namespace orrery::bench {
namespace {

using RoomClock = std::chrono::steady_clock;

double seconds_after(RoomClock::time_point start) {
  return std::chrono::duration<double>(RoomClock::now() - start).count();
}

std::unique_ptr<RoomServer> start_room_server(int rooms) {
  return std::make_unique<RoomServer>(
      "bench-room-server", std::vector<std::string>{"--tick-rate", std::to_string(room_tick_rate)},
      rooms);
}

/// The contenders take turns at having the machine, and each turn has a new server.
class RoomTurns {
 public:
  RoomTurns(int rooms, bool quick) : rooms_(rooms), step_(quick ? 200 : 1000) {}

  Contender contender(const std::string& name, bool ours) {
    const auto cost = std::make_shared<double>();
    return {.name = name,
            .run = [this, cost] { *cost += cpu_seconds_per_room_tick(); },
            .result =
                [this] {
                  end_turn();
                  return std::uint64_t{0};
                },
            .meter = [cost] { return *cost; },
            .prepare = [this, ours] { start_turn(ours); }};
  }

 private:
  void start_turn(bool ours) {
    if (played_ && ours == (own_server_ != nullptr)) {
      return;
    }
    end_turn();
    own_server_ = ours ? start_room_server(rooms_) : nullptr;
    played_ = ours ? play_on(*own_server_, rooms_) : play_on_colyseus(rooms_);
    played_->play_for(step_);
  }

  void end_turn() {
    if (played_) {
      played_->check();
    }
    played_.reset();
    own_server_.reset();
  }

  // By the states that arrive, so that a server gains nothing by falling behind.
  double cpu_seconds_per_room_tick() {
    const double states = played_->states_received();
    const double cpu_seconds = cpu_seconds_of(played_->server());
    played_->play_for(step_);
    const double ticks = (played_->states_received() - states) / players_in_a_room;
    return (cpu_seconds_of(played_->server()) - cpu_seconds) / ticks;
  }

  int rooms_;
  std::chrono::milliseconds step_;
  std::unique_ptr<RoomServer> own_server_;
  std::unique_ptr<PlayedRooms> played_;
};

/// They hold if no tick is dropped from the start until a minute after the last join, and the
/// players get 99% of the states.
bool rooms_hold(Report& report, int rooms) {
  const std::unique_ptr<RoomServer> server = start_room_server(rooms);
  const std::unique_ptr<PlayedRooms> played = play_on(*server, rooms);
  played->play_for(std::chrono::milliseconds(500));
  const RoomClock::time_point start = RoomClock::now();
  const double states = played->states_received();
  const double cpu_seconds = cpu_seconds_of(*server);
  double dropped = 0;
  while (dropped == 0 && seconds_after(start) < (report.quick() ? 1 : 60)) {
    played->play_for(std::chrono::seconds(report.quick() ? 1 : 5));
    dropped = server->total("dropped_ticks");
  }
  played->play_for(std::chrono::milliseconds(200));
  const double seconds = seconds_after(start);
  const double rate = (played->states_received() - states) / seconds / rooms / players_in_a_room;
  report.add_row(fmt::format("{} rooms with their players", rooms), "Orrery",
                 {{"dropped", "ticks", dropped},
                  {"states for a player", "a second", rate},
                  {"the server's CPU", "cores", (cpu_seconds_of(*server) - cpu_seconds) / seconds},
                  {"memory", "MB", server->process_status("VmHWM:") * 1024 / 1e6},
                  {"threads", "threads", server->process_status("Threads:")}});
  if (dropped != 0 || rate < 0.99 * room_tick_rate) {
    return false;
  }
  played->check();
  return true;
}

}  // namespace

double cpu_seconds_of(const test::Process& process) {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(process.id(), &clock) != 0 || clock_gettime(clock, &time) != 0) {
    throw std::runtime_error("the server has gone: " + process.err());
  }
  return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_nsec) / 1e9);
}

void room_cost(Report& report) {
  const int rooms = report.quick() ? 3 : 200;
  RoomTurns turns(rooms, report.quick());
  const std::vector<double> costs = report.measure(
      {.title = fmt::format("a tick of one of {} rooms, with 100 movers and 2 players", rooms),
       .unit = "CPU us",
       .scale = 1e6,
       .warm_up_runs = 2,
       .turns = report.quick() ? 1 : 5,
       .runs_per_turn = 3,
       .contenders = {turns.contender("Orrery", true), has_colyseus_server()
                                                           ? turns.contender("Colyseus", false)
                                                           : Contender{"Colyseus"}},
       .targets = {{"Orrery", faster_by, 3, "Colyseus"}}});
  report.add(Figure{"rooms for a core: Orrery", "rooms", 1e6 / room_tick_rate / costs.front()});
  report.add(Figure{"rooms for a core: Colyseus", "rooms", 1e6 / room_tick_rate / costs.back()});
}

void room_capacity(Report& report) {
  const std::vector counts = report.quick() ? std::vector{10} : std::vector{1000, 750, 500, 250};
  const auto held =
      std::ranges::find_if(counts, [&](int rooms) { return rooms_hold(report, rooms); });
  report.add(Figure{"rooms that hold, with their players on the same machine", "rooms",
                    held != counts.end() ? *held : 0., -1, 1000});
}

void slow_neighbours(Report& report) {
  const int rooms = report.quick() ? 3 : 200;
  const std::unique_ptr<RoomServer> server = start_room_server(rooms);
  const std::unique_ptr<PlayedRooms> played = play_on(*server, rooms);
  auto added = std::async(std::launch::async,
                          [&] { server->add({"slow-1", "slow-2", "slow-3", "slow-4"}, "slow"); });
  played->play_for(std::chrono::milliseconds(report.quick() ? 500 : 20'000));
  added.get();
  const std::string work = fmt::format("{} rooms beside four worlds that overrun: ", rooms);
  report.add(Figure{work + "dropped ticks", "ticks", server->total("dropped_ticks", "room"), 0});
  report.add(Figure{work + "those of the four", "ticks", server->total("dropped_ticks", "slow")});
  played->check();
}

void saved_rooms(Report& report) {
  for (const int rooms : report.quick() ? std::vector{5} : std::vector{200, 1000}) {
    const test::Scratch scratch;
    RoomServer server("orrery-server", {"hello-cube", "--data-dir", scratch.path("data")}, rooms);
    const std::string work = fmt::format("{} empty saved rooms of hello-cube at 60 Hz: ", rooms);
    const RoomClock::time_point start = RoomClock::now();
    const double cpu_seconds = cpu_seconds_of(server);
    // A minute has a checkpoint of each.
    const int seconds = rooms == 200 ? 60 : 10;
    std::this_thread::sleep_for(std::chrono::milliseconds(report.quick() ? 200 : 1000 * seconds));
    const double cores = (cpu_seconds_of(server) - cpu_seconds) / seconds_after(start);
    report.add(Figure{work + "CPU", "% of a core", 100 * cores, rooms == 200 ? 15. : -1});
    report.add(Figure{work + "dropped ticks", "ticks", server.total("dropped_ticks"), 0});
    report.add(Figure{work + "threads", "threads", server.process_status("Threads:")});
    report.add(Figure{work + "memory", "MB", server.process_status("VmHWM:") * 1024 / 1e6});
    const RoomClock::time_point stopped = RoomClock::now();
    server.signal(SIGTERM);
    if (server.wait() != 0) {
      throw std::runtime_error("the rooms were not all saved: " + server.err());
    }
    report.add(Figure{work + "stopping", "s", seconds_after(stopped)});
  }
}

}  // namespace orrery::bench
