// Takes what a world's Ledger has for the store, once its tick is durable, and journals the answer.
// One write is under way at a time, and is sent again, unchanged, until there is an answer. It also
// sends away the players whose leases are recalled or lost.
#pragma once

#include <map>
#include <memory>

#include "matches/match_context.hpp"
#include "store/leases.hpp"

namespace orrery::server {

/// For a world that has a Ledger. Only the tick thread uses it.
class AccountWriter {
 public:
  explicit AccountWriter(MatchContext context);

  // Before a tick. Take the recalls before any answer of the store, and heed them after, so that no
  // lease is recalled before it is known.
  void take_answer(TimePoint now);
  void heed(const MatchSignals::Recalls& recalls);

  /// After a tick, or in place of one. Returns whether it waits for a tick to be durable.
  bool send(std::uint64_t durable_tick, TimePoint now);
  /// This client is sent on once its player has reached the store.
  void expect_departure(Entity player, ClientId client, protocol::Destination destination);
  /// The last write of a world that is stopping. It waits for the store, within a bound.
  void close(std::uint64_t durable_tick);

  /// The world was recovered, and the store has yet to be asked which of its players it still has.
  [[nodiscard]] bool in_doubt() const { return in_doubt_; }

 private:
  struct Write {
    std::uint64_t tick;
    std::string world;
    std::vector<LedgerRow> rows{};
  };

  struct Departure {
    ClientId client;
    protocol::Destination destination;
  };

  [[nodiscard]] const Ledger& ledger() const { return context_.rules()->ledger(); }
  /// Null if nothing has come due since that tick.
  [[nodiscard]] std::shared_ptr<const Write> collect(std::uint64_t since, bool release_all) const;
  void submit();
  void apply(const Confirmation& confirmation);

  MatchContext context_;
  std::uint64_t recovered_at_;
  /// Nothing is written until the leases of a recovered world have been reclaimed.
  bool reclaimed_;
  bool in_doubt_;
  std::shared_ptr<const Write> write_;
  std::future<Confirmation> answer_;
  TimePoint retry_at_;
  std::map<Entity, Departure> departures_;
};

}  // namespace orrery::server
