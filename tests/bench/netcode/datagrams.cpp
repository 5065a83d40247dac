// What the datagram lane gains in `skirmish` when 5% of all packets are lost, and what it costs.
#include <cmath>
#include <future>
#include <map>

#include <fmt/format.h>

#include <orrery/client/client.hpp>
#include <orrery/client/interpolation.hpp>
#include <orrery/client/predictor.hpp>

#include "lossy_network.hpp"
#include "server/live_run.hpp"
#include "workloads.hpp"

namespace orrery::bench {
namespace {

using namespace std::chrono_literals;
using Instant = std::chrono::steady_clock::time_point;
using Milliseconds = std::chrono::duration<double, std::milli>;

constexpr const char* lane_predictor = ORRERY_BIN "/../lib/libskirmish_predictor.so";
// The namespace is the benchmark's own, so this is free.
constexpr std::uint16_t lossy_port = 7777;
constexpr Milliseconds one_tick{1000.0 / 60};

/// A tick of the server's, and a time to hold against when that was run.
using Readings = std::vector<std::pair<std::uint64_t, Instant>>;

struct Playthrough {
  /// The tick that used each input or a later one, and when the input was sent.
  Readings inputs;
  /// For each frame, the tick of the nearest mover's newest pose, and when the frame was.
  Readings poses;
};

/// It runs in circles, and draws a frame for each tick.
class LossyPlayer {
 public:
  explicit LossyPlayer(bool udp)
      : client_({LossyNetwork::server_address, lossy_port}, "player",
                {.join = protocol::Fields{},
                 .on_snapshot = [this](const client::Replica& replica) { poses_.record(replica); },
                 .predictor = lane_predictor,
                 .udp = udp}) {}

  Playthrough play(std::chrono::seconds time) {
    result_ = {};
    const Instant end = std::chrono::steady_clock::now() + time;
    for (Instant frame = std::chrono::steady_clock::now(); frame < end; frame += 16'667us) {
      for (Instant now; (now = std::chrono::steady_clock::now()) < frame;) {
        client_.poll(std::chrono::ceil<std::chrono::milliseconds>(frame - now));
        note_confirmed_inputs();
      }
      note_nearest_mover();
      client_.pace_input_with([this](std::uint64_t tick) { return input_for(tick); });
    }
    return result_;
  }

 private:
  std::vector<protocol::Struct> input_for(std::uint64_t tick) {
    sent_[tick] = std::chrono::steady_clock::now();
    const double turn = static_cast<double>(tick) / 50;
    return {{"Controls", {{"x", std::sin(turn)}, {"z", std::cos(turn)}, {"yaw", std::sin(turn)}}}};
  }

  // A late input was used after the last state that lacked it. Taking the very next tick for that
  // flatters the lane that has more late inputs, which is TCP.
  void note_confirmed_inputs() {
    const client::PredictionStatus status = client_.predictor().status();
    while (!sent_.empty() && sent_.begin()->first <= status.confirmed_input) {
      const auto [tick, at] = *sent_.begin();
      result_.inputs.emplace_back(std::max(tick, last_state_ + 1), at);
      sent_.erase(sent_.begin());
    }
    last_state_ = status.confirmed_tick;
  }

  // A mover is what is drawn elsewhere than a quarter of a second before its newest pose.
  void note_nearest_mover() {
    const double now = client_.render_tick();
    const std::optional<client::Pose> own = poses_.at(client_.entity(), now);
    std::map<double, std::uint64_t> ticks_by_distance;
    poses_.each(now, [&](std::uint64_t id, const client::Pose& pose) {
      const std::uint64_t newest = poses_.newest_tick(id).value_or(0);
      const auto last = poses_.at(id, static_cast<double>(newest));
      const auto earlier = poses_.at(id, static_cast<double>(newest) - 15);
      if (own && id != client_.entity() && last && earlier && last->position != earlier->position) {
        ticks_by_distance[std::hypot(pose.position[0] - own->position[0],
                                     pose.position[2] - own->position[2])] = newest;
      }
    });
    if (!ticks_by_distance.empty()) {
      result_.poses.emplace_back(ticks_by_distance.begin()->second,
                                 std::chrono::steady_clock::now());
    }
  }

  client::Interpolation poses_;
  std::map<std::uint64_t, Instant> sent_;
  std::uint64_t last_state_ = 0;
  Playthrough result_;
  client::Client client_;
};

/// When the server ran each tick, as a spectator on its own loopback device sees it.
class TickTimes {
 public:
  template <class Done>
  void watch_until(const Done& done) {
    const auto note = [this](const client::Replica& replica) {
      times_[replica.tick()] = std::chrono::steady_clock::now();
    };
    client::Client spectator({"127.0.0.1", lossy_port}, "clock",
                             {.views = {}, .on_snapshot = note});
    while (!done()) {
      spectator.poll(100ms);
    }
  }

  /// Of how long after their ticks the readings were, times `sign`.
  [[nodiscard]] double percentile(const Readings& readings, double sign,
                                  std::size_t percent) const {
    std::vector<double> gaps;
    for (const auto& [tick, at] : readings) {
      if (const auto next = times_.lower_bound(tick); next != times_.end()) {
        const Milliseconds gap =
            at - next->second + (static_cast<double>(next->first - tick) * one_tick);
        gaps.push_back(sign * gap.count());
      }
    }
    if (gaps.empty()) {
      throw std::runtime_error("a player on the lossy link has measured nothing");
    }
    std::ranges::sort(gaps);
    return gaps[gaps.size() * percent / 100];
  }

 private:
  std::map<std::uint64_t, Instant> times_;
};

/// Call it on a thread of its own, which it moves to the server's namespace.
void compare_lanes(Report& report, const LossyNetwork& network) {
  network.enter(LossyNetwork::Side::server);
  const test::Process server({"orrery-server", "run", "skirmish", "--udp", "--bind", "0.0.0.0",
                              "--port", std::to_string(lossy_port)});
  server.await_err("for HTTP on");
  const auto start_player = [&](bool udp) {
    return std::async(std::launch::async, [&, udp] {
      network.enter(LossyNetwork::Side::client);
      LossyPlayer player(udp);
      player.play(report.quick() ? 3s : 10s);
      return player.play(report.quick() ? 3s : 180s);
    });
  };
  // They play at the same time, in one world and over one link.
  std::array players{start_player(false), start_player(true)};
  TickTimes times;
  times.watch_until([&] {
    return std::ranges::all_of(players, [](const auto& player) {
      return player.wait_for(0s) == std::future_status::ready;
    });
  });

  std::array<std::array<double, 2>, 2> worst{};
  for (std::size_t lane = 0; lane < players.size(); ++lane) {
    const Playthrough played = players.at(lane).get();
    worst.at(lane) = {times.percentile(played.inputs, -1, 99),
                      times.percentile(played.poses, 1, 99)};
    report.add_row("datagrams: 5% loss", lane == 0 ? "TCP alone" : "with datagrams",
                   {{"input's delay, p50", "ms", times.percentile(played.inputs, -1, 50)},
                    {"p99", "ms", worst.at(lane)[0]},
                    {"nearest mover's age, p50", "ms", times.percentile(played.poses, 1, 50)},
                    {"p99", "ms", worst.at(lane)[1]}});
  }
  for (std::size_t index = 0; const char* what : {"an input's delay", "the nearest mover's age"}) {
    report.add({.work = fmt::format("datagrams: p99 of {}, as a share of TCP's", what),
                .unit = "%",
                .value = 100 * worst[1].at(index) / worst[0].at(index),
                .at_most = 50});
    ++index;
  }
}

}  // namespace

void datagrams(Report& report) {
  std::optional<LossyNetwork> network;
  try {
    network.emplace(150ms, 20ms, 0.05F);
  } catch (const std::system_error& error) {
    fmt::print(
        "datagrams: nothing is measured under loss, because {}. Run it as root, or under `unshare "
        "-r`.\n",
        error.what());
    return;
  }
  std::async(std::launch::async, [&] { compare_lanes(report, *network); }).get();
}

void datagram_cost(Report& report) {
  const int bots = report.quick() ? 4 : 64;
  // By lane, for each round: microseconds and bytes a second, and kilobytes, all for one client.
  std::array<std::array<std::vector<double>, 3>, 2> costs;
  for (std::size_t turn = 0; turn < (report.quick() ? 2U : 6U); ++turn) {
    std::vector<std::string> flags{"--script", "fighter", "--predictor", lane_predictor};
    if (turn % 2 == 1) {
      flags.emplace_back("--udp");
    }
    LiveRun run({"skirmish", "--udp", "--threads", "1"}, bots, report.quick() ? 10 : 120, flags);
    const Totals spent = run.watch_for(report.quick() ? 500ms : 8000ms);
    auto& [time, bytes, memory] = costs.at(turn % 2);
    time.push_back(1e6 * spent.cpu_seconds / spent.seconds / bots);
    bytes.push_back(spent.bytes_sent / spent.seconds / bots);
    memory.push_back(1e3 * run.peak_megabytes() / bots);
    run.dismiss_crowd();
  }
  const auto median = [](std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
  };
  for (std::size_t lane = 0; const auto& [time, bytes, memory] : costs) {
    report.add_row(fmt::format("datagrams: the server's cost for each of {} fighters", bots),
                   lane++ == 0 ? "TCP alone" : "with datagrams",
                   {{"CPU", "µs/s", median(time)},
                    {"sent", "B/s", median(bytes)},
                    {"memory", "kB", median(memory)}});
  }
}

}  // namespace orrery::bench
