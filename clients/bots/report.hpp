// What a number of bots have seen, all together.
#pragma once

#include <cstdint>
#include <string>

#include "histogram.hpp"

namespace orrery::bots {

struct Report {
  double seconds = 0;
  /// Bots that the server welcomed.
  std::uint64_t connected = 0;
  /// Bots that it never welcomed.
  std::uint64_t failed = 0;
  /// Welcomed bots whose connection ended before the run did.
  std::uint64_t disconnects = 0;
  /// Welcomed bots that never got a whole snapshot.
  std::uint64_t starved = 0;
  std::uint64_t desyncs = 0;
  std::uint64_t snapshots = 0;
  std::uint64_t bytes = 0;
  Histogram snapshot_interval;
  Histogram round_trip;
  /// Why one of the bots failed or was disconnected.
  std::string problem;

  void merge(const Report& other);

  [[nodiscard]] bool clean() const { return failed + disconnects + starved + desyncs == 0; }
  [[nodiscard]] std::string to_json() const;
};

}  // namespace orrery::bots
