// A world's dealings with the store, around each of its ticks, and its end as a match: its players
// are dismissed, and it goes on ticking until the store has their profiles and its result.
#pragma once

#include <memory>
#include <optional>

#include "matches/store_joins.hpp"
#include "matches/world_requests.hpp"

namespace orrery::server {

/// Only the tick thread uses it.
class MatchHost {
 public:
  /// How long the end waits for Transfers that were asked for with it.
  static constexpr unsigned transfer_seconds = 5;

  /// `identity` tells this world from any other, and is the same after a restart.
  MatchHost(MatchContext context, std::vector<std::string> drops, std::uint64_t identity);
  MatchHost(const MatchHost&) = delete;
  MatchHost& operator=(const MatchHost&) = delete;
  ~MatchHost();

  /// Before PlayerSessions::before_tick.
  void before_tick(TimePoint now);
  /// Returns whether a system has finished the world in this tick.
  bool after_tick();
  /// After each tick, or in place of one. Returns whether it waits for a tick to be durable.
  bool send(std::uint64_t durable_tick, TimePoint now);
  void close(std::uint64_t durable_tick);
  /// It has been paused or resumed, which the queues must hear of.
  void note_change() const;

  /// It is ending, which no pause holds up.
  [[nodiscard]] bool must_tick() const;

 private:
  /// What only a world with `matches::install` has.
  struct Accounts {
    explicit Accounts(MatchContext context);

    AccountWriter writer;
    WorldRequests requests;
    Query<With<matches::Finish>, Including<Disabled>> finishes;
    Query<With<matches::Locked>, Including<Disabled>> locks;
  };

  /// Before the first tick of a world that is new or recovered.
  void begin();
  void begin_end(protocol::Goodbye farewell);
  void finish(Entity entity);
  /// Returns whether it waits for its tick to be durable.
  bool send_result(std::uint64_t durable_tick, TimePoint now);

  MatchContext context_;
  MatchSignals* signals_;
  std::uint64_t identity_;
  StoreJoins joins_;
  std::unique_ptr<Accounts> accounts_;
  bool begun_ = false;
  std::uint64_t ending_since_ = 0;
  bool dismissed_ = false;
  /// Until the store has it.
  std::optional<MatchResult> result_;
  std::future<void> result_stored_;
  TimePoint retry_at_;
};

}  // namespace orrery::server
