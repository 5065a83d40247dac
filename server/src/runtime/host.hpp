// One world that is being served: its clock, and all that happens around each of its ticks.
#pragma once

#include <cstdint>
#include <memory>

#include "base/tick_clock.hpp"
#include "exchange/server_state.hpp"
#include "players/event_dispatcher.hpp"
#include "runtime/admin.hpp"
#include "runtime/reporter.hpp"
#include "runtime/serve.hpp"
#include "runtime/tick_costs.hpp"

namespace orrery::server {

class MatchHost;
class PredictionSender;
class Recorder;

/// Only the tick thread uses it. The simulation, the log and the recorder, if any, must outlive it.
class Host {
 public:
  Host(Simulation& simulation, const Application& application, const ServeOptions& options,
       Log& log, Recorder* recorder = nullptr);
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;
  ~Host();

  [[nodiscard]] ServerState& state() { return state_; }
  /// Connections keep it for as long as they need it.
  [[nodiscard]] const std::shared_ptr<ServerState>& shared_state() const { return shared_state_; }
  [[nodiscard]] Simulation& simulation() { return *simulation_; }
  [[nodiscard]] PlayerSessions& sessions() { return sessions_; }
  [[nodiscard]] const Publisher& publisher() const { return publisher_; }
  [[nodiscard]] const TickCosts& costs() const { return costs_; }
  [[nodiscard]] Admin& admin() { return admin_; }

  /// When the next tick is due.
  [[nodiscard]] TimePoint deadline() const { return clock_.deadline(); }
  /// Answers admin requests, and runs it unless the world is paused. Returns whether any
  /// connection has something new.
  bool tick();
  /// The same, but with no tick. New clients and views are still served, so the world must not have
  /// changed since its last tick.
  bool rest();
  /// For a recording: takes note of a tick that the caller has run. `rest` then shows it.
  void note_tick(bool with_events);
  /// Hands over whatever still waits for the next snapshot.
  void deliver();
  /// Saves the world, if it is kept, and delivers what waited for that.
  void close();

  /// Runs one last tick, in which every player leaves. With no players it only returns false.
  bool dismiss_players();

  /// This outlasts a restart, unlike `ServeOptions::paused` and `set_held`.
  void set_paused(bool paused);
  /// While it is held it is as if paused, whatever an admin says.
  void set_held(bool held);
  /// The next call of `tick` runs one even if the world is paused.
  void owe_tick() { owes_tick_ = true; }
  /// The world is paused, but for one more tick.
  [[nodiscard]] bool stepping() const { return owes_tick_ && state_.paused; }

 private:
  /// No crash can undo it. With no journal, a crash undoes everything, so that is the last tick.
  [[nodiscard]] std::uint64_t settled_tick() const;
  void commit();
  bool advance();
  bool stand_still();
  void measure(Clock::duration tick_time);
  void note_time(TimePoint now);

  Simulation* simulation_;
  Recorder* recorder_;
  unsigned snapshot_interval_;
  std::shared_ptr<ServerState> shared_state_ = std::make_shared<ServerState>();
  ServerState& state_ = *shared_state_;
  Publisher publisher_;
  PlayerSessions sessions_;
  EventDispatcher dispatcher_;
  /// Null unless the world has predicted systems.
  std::unique_ptr<PredictionSender> predictions_;
  /// Null if the server has no store.
  std::unique_ptr<MatchHost> match_;
  TickClock clock_;
  Reporter reporter_;
  TickCosts costs_{*simulation_};
  Admin admin_{*this};
  std::uint64_t delivered_at_ = 0;
  std::uint64_t turns_at_rest_ = 0;
  bool owes_tick_ = false;
  bool paused_by_admin_;
  bool paused_;
  bool held_ = false;
};

}  // namespace orrery::server
