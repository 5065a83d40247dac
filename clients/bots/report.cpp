#include "report.hpp"

#include <nlohmann/json.hpp>

namespace orrery::bots {

void Report::merge(const Report& other) {
  connected += other.connected;
  failed += other.failed;
  disconnects += other.disconnects;
  starved += other.starved;
  desyncs += other.desyncs;
  snapshots += other.snapshots;
  bytes += other.bytes;
  snapshot_interval.merge(other.snapshot_interval);
  round_trip.merge(other.round_trip);
  if (problem.empty()) {
    problem = other.problem;
  }
}

std::string Report::to_json() const {
  using Json = nlohmann::ordered_json;
  const auto percentiles = [](const Histogram& histogram) {
    return Json{{"p50", histogram.percentile_ms(50)}, {"p99", histogram.percentile_ms(99)}};
  };
  return Json{{"seconds", seconds},
              {"connected", connected},
              {"failed", failed},
              {"disconnects", disconnects},
              {"starved", starved},
              {"desyncs", desyncs},
              {"snapshots", snapshots},
              {"bytes", bytes},
              {"snapshot_interval_ms", percentiles(snapshot_interval)},
              {"rtt_ms", percentiles(round_trip)}}
      .dump();
}

}  // namespace orrery::bots
