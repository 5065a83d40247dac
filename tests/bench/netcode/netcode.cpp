// `skirmish` on a real server, over a link with a round trip of 150 ms and 20 ms of jitter.
#include <cmath>
#include <thread>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <orrery/client/client.hpp>
#include <orrery/client/interpolation.hpp>
#include <orrery/client/predictor.hpp>
#include <orrery/ecs/random.hpp>

#include "e2e/process.hpp"
#include "slow_relay.hpp"
#include "workloads.hpp"

namespace orrery::bench {
namespace {

using namespace std::chrono_literals;

constexpr const char* skirmish_predictor = ORRERY_BIN "/../lib/libskirmish_predictor.so";

// The runner is as large and as fast as a player. It chases a point that swings from side to side,
// so it keeps turning and doubling back, and it cannot die.
constexpr const char* shooting_range = R"(
modules = ["skirmish", "hello-cube"]
entities.floor = { Position = [0, -0.5, 0], Collider = { size = [200, 1, 200] }, Round = {} }
[entities.arm]
Position = [0, 0, 30]
Spin = { degrees_per_second = 70 }
children.elbow = { Position = [4, 0, 0], Spin = { degrees_per_second = -260 }, children.hand.Position = [4, 0, 0] }
[entities.runner]
Position = [0, 0.9, 30]
Collider = { shape = "capsule", radius = 0.4, height = 1.8, layers = 2 }
Agent = { radius = 0.05, speed = 6 }
Follow = { target = "arm/elbow/hand" }
Health = { points = 1000000 }
Rewindable = {}
)";

void measure_corrections(Report& report) {
  const test::Server server({"skirmish", "--set", "monsters=0", "--set", "crates=0"});
  test::Process bots({"orrery-bots", server.address(), "--script", "fighter", "--count", "1",
                      "--duration", report.quick() ? "3" : "60", "--latency", "150", "--jitter",
                      "20", "--predictor", skirmish_predictor});
  // A wait for a process gives up after a minute.
  while (!report.quick() && server.status("tick") < 3000) {
    std::this_thread::sleep_for(1s);
  }
  bots.wait();
  const nlohmann::json counts = nlohmann::json::parse(bots.out());
  const double checked = counts.at("prediction_checked");
  if (checked == 0) {
    throw std::runtime_error("the bot has predicted nothing");
  }
  report.add({.work = fmt::format("netcode: corrected of a lone player's {} snapshots", checked),
              .unit = "%",
              .value = 100 * counts.at("prediction_corrected").get<double>() / checked,
              .at_most = 1});
}

class Marksman {
 public:
  explicit Marksman(std::uint16_t port)
      : client_({"127.0.0.1", port}, "marksman",
                {.join = protocol::Fields{},
                 .on_snapshot = [this](const client::Replica& replica) { take_in(replica); },
                 .on_event = [this](std::uint64_t, const protocol::Struct& event) { count(event); },
                 .predictor = skirmish_predictor}) {
    play(2s, std::nullopt);
  }

  /// Aims so that its line passes the drawn runner's middle at a distance in this range, on either
  /// side. Gives the shots and the hits.
  std::pair<int, int> shoot(std::chrono::seconds time, float nearest, float furthest) {
    shots_ = hits_ = 0;
    play(time, std::pair(nearest, furthest));
    play(1s, std::nullopt);
    if (shots_ == 0) {
      throw std::runtime_error("no shot was fired");
    }
    return {shots_, hits_};
  }

 private:
  void take_in(const client::Replica& replica) {
    poses_.record(replica);
    replica.each([this](client::EntityView entity) {
      runner_ = entity.number("Health", "points").value_or(0) > 100 ? entity.id() : runner_;
    });
  }

  void count(const protocol::Struct& event) {
    shots_ += event.name == "Shot" ? 1 : 0;
    hits_ += event.name == "Wounded" ? 1 : 0;
  }

  void play(std::chrono::seconds time, std::optional<std::pair<float, float>> offsets) {
    for (const auto end = std::chrono::steady_clock::now() + time;
         std::chrono::steady_clock::now() < end;) {
      client_.poll(7ms);
      const std::optional<client::Pose> drawn = poses_.at(runner_, client_.render_tick());
      const std::vector<client::PredictedEntity> own = client_.predictor().frame();
      protocol::Fields controls;
      if (offsets && drawn && !own.empty()) {
        const double x = drawn->position[0] - own[0].position[0];
        const double z = drawn->position[2] - own[0].position[2];
        const double side = random_.chance(0.5F) ? 1 : -1;
        const double offset = side * random_.uniform(offsets->first, offsets->second);
        controls = {
            {"yaw", std::atan2(x, z) + std::asin(offset / std::hypot(x, z))},
            {"pitch", std::atan2(drawn->position[1] - own[0].position[1] - 0.6, std::hypot(x, z))},
            {"fire", true}};
      }
      client_.pace_input({{"Controls", controls}});
    }
  }

  client::Interpolation poses_;
  std::uint64_t runner_ = 0;
  int shots_ = 0;
  int hits_ = 0;
  Random random_{4};
  client::Client client_;
};

void measure_shots(Report& report) {
  const test::Scratch scratch;
  const test::Server server({scratch.write("range.toml", shooting_range)});
  const SlowRelay relay(server.port(), 150ms, 20ms);
  Marksman marksman(relay.port());
  const std::chrono::seconds time = report.quick() ? 1s : 45s;
  const auto [shots, hits] = marksman.shoot(time, 0, 0.39F);
  report.add({.work = fmt::format("netcode: hits of {} shots at a runner as it is drawn", shots),
              .unit = "%",
              .value = 100.0 * hits / shots,
              .at_least = 99});
  const auto [wide, wide_hits] = marksman.shoot(time, 0.5F, 0.5F);
  report.add({.work = fmt::format("netcode: hits of {} shots 10 cm outside it", wide),
              .unit = "%",
              .value = 100.0 * wide_hits / wide,
              .at_most = 0});
}

}  // namespace

void netcode(Report& report) {
  measure_corrections(report);
  measure_shots(report);
}

}  // namespace orrery::bench
