// Accounts in the store: their leases, their profiles, and players on their way between worlds.
//
// A world may write an account only while it has the lease, whose fence rises each time that it
// changes hands. A lease also has the tick of its last write, so a write that is sent twice does
// nothing the second time. The caller makes a transaction of each call.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "store/servers.hpp"

namespace orrery::server {

struct Lease {
  /// An account, or a guest's name.
  std::string holder;
  std::uint64_t fence = 0;

  auto operator<=>(const Lease&) const = default;
};

/// A name for a player with no account, which no account can have.
std::string new_guest_name();

struct ProfileComponent {
  std::string name;
  /// For people and their queries. Only the parcel is read back.
  std::string json{};
  std::string parcel{};
};

/// A player between two worlds.
struct Traveller {
  std::string origin;
  std::string destination;
  /// The hashes of one or two secrets, end to end.
  std::string secrets{};
  std::uint64_t last_command = 0;
  std::string parcel{};
};

/// Somebody at a world's door.
struct Applicant {
  std::string server;
  std::string world;
  /// Empty for a guest.
  std::string account{};
  /// Hashes: of its ticket, and of the secrets in its resume token.
  std::string ticket{};
  std::vector<std::string> secrets{};
  bool needs_ticket = false;
  /// The world has a Ledger. Otherwise only the ticket matters.
  bool keeps_accounts = false;
};

struct Admission {
  enum class Outcome : std::uint8_t {
    granted,
    /// The lease has been recalled, so ask again.
    wait,
    /// Its player is waiting in another world.
    elsewhere,
    no_ticket,
    bad_ticket,
    nothing_to_resume,
  };

  Outcome outcome = Outcome::granted;
  std::optional<Lease> lease{};
  std::vector<ProfileComponent> profile{};
  std::optional<Traveller> traveller{};
  Whereabouts elsewhere{};
};

/// A lease that another world has is recalled, and taken once `patience` has passed since then.
Admission admit(Database& store, const Applicant& applicant, std::chrono::milliseconds patience);
/// For a guest that is about to travel.
Lease lease_guest(Database& store, const std::string& server, const std::string& world);

struct AccountWrite {
  Lease lease;
  /// Those with one number, unless it is 0, are written all or none.
  std::uint64_t batch = 0;
  std::vector<ProfileComponent> profile{};
  /// The world has taken over its Traveller.
  bool arrived = false;
  bool release = false;
  std::optional<Traveller> departure{};
};

struct Confirmation {
  /// All that the world had to write up to this tick has been written, but for those who are lost.
  std::uint64_t tick = 0;
  std::vector<Lease> lost{};
};

/// Where a lease of a batch has moved, nothing of the batch is written, and all its leases are
/// lost.
Confirmation write_accounts(Database& store, std::uint64_t tick,
                            std::span<const AccountWrite> writes);
/// For a world that was recovered at this tick. It says how far its writes had come, and makes the
/// leases that have not moved this server's.
Confirmation reclaim_leases(Database& store, const std::string& server, std::uint64_t tick,
                            std::span<const Lease> leases);
/// Gives up a lease that no player has, if it is still held.
void drop_lease(Database& store, const Lease& lease);

struct Recall {
  std::string world;
  Lease lease;
};

std::vector<Recall> recalls_for(Database& store, const std::string& server);
void forget_recall(Database& store, const std::string& server, const Lease& lease);

}  // namespace orrery::server
