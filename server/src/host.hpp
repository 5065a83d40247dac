// One world that is being served: its clock, and all that happens around each of its ticks.
#pragma once

#include <cstdint>
#include <memory>

#include "play/courier.hpp"
#include "reporter.hpp"
#include "serve.hpp"
#include "server_state.hpp"
#include "tick_clock.hpp"

namespace orrery::server {

/// Only the tick thread uses it. The simulation, the log and the recorder, if any, must outlive it.
class Host {
 public:
  Host(Simulation& simulation, const Application& application, const ServeOptions& options,
       Log& log, Recorder* recorder = nullptr);

  [[nodiscard]] ServerState& state() { return state_; }
  [[nodiscard]] Simulation& simulation() { return *simulation_; }
  [[nodiscard]] Reception& reception() { return reception_; }

  /// When the next tick is due.
  [[nodiscard]] TimePoint deadline() const { return clock_.deadline(); }
  /// Runs it. Returns whether clients have something new.
  bool tick();
  /// Hands over whatever still waits for the next snapshot.
  void deliver();
  /// Saves the world, if it is kept, and delivers what waited for that.
  void close();

 private:
  void commit();
  void note_time(TimePoint now);

  Simulation* simulation_;
  Log* log_;
  Recorder* recorder_;
  unsigned snapshot_interval_;
  ServerState state_;
  Publisher publisher_;
  Reception reception_;
  Courier courier_;
  TickClock clock_;
  Reporter reporter_;
  std::uint64_t delivered_at_ = 0;
};

}  // namespace orrery::server
