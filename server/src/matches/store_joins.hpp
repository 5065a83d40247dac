// Joins that the store has a say in: those with a ticket, an account or a player in transit. Each
// waits here, off the tick, and what the store answers goes into the world as one entry.
#pragma once

#include <list>
#include <set>

#include "matches/match_context.hpp"
#include "store/leases.hpp"

namespace orrery::server {

/// Only the tick thread uses it.
class StoreJoins {
 public:
  static constexpr std::size_t max_waiting = 4096;

  /// `drops` are the operator's: see Losses.
  StoreJoins(MatchContext context, std::vector<std::string> drops)
      : context_(context), drops_(std::move(drops)) {}

  /// For a player that the world does not have. Returns false if the store need not be asked.
  /// Throws ProtocolError.
  bool take(JoinRequest& request);
  /// Before a tick.
  void serve(TimePoint now);
  /// The world is ending, so nobody further is let in.
  void close() { closed_ = true; }

 private:
  struct Answer {
    Admission admission;
    std::unique_ptr<HeldSeat> seat{};
  };

  struct Pending {
    JoinRequest request;
    Applicant applicant;
    TimePoint give_up_at;
    TimePoint ask_at{};
    std::future<Answer> answer{};
  };

  // These return whether it has been dealt with, and throw ProtocolError.
  bool advance(Pending& pending, TimePoint now);
  bool conclude(Pending& pending, const Admission& admission);

  /// Its last player here has yet to reach the store.
  [[nodiscard]] bool is_on_its_way_out(const Applicant& applicant) const;
  void let_in(Pending& pending, const Admission& admission);
  [[nodiscard]] std::vector<std::string> parcels_of(const Admission& admission);

  MatchContext context_;
  std::vector<std::string> drops_;
  bool closed_ = false;
  std::list<Pending> pending_;
  /// The accounts that the store is being asked about. A second join of one waits for the first.
  std::set<std::string> asking_;
  /// What has been logged.
  std::set<std::string> warnings_;
};

}  // namespace orrery::server
