#include "store/leases.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/base64url.hpp"
#include "base/secret.hpp"

namespace orrery::server {
namespace {

using Outcome = Admission::Outcome;

constexpr std::size_t secret_hash_digits = 64;
constexpr std::size_t longest_account = 64;

struct LeaseRow {
  std::uint64_t fence = 0;
  /// Empty while nobody has it.
  std::string server{};
  std::string world{};
  std::uint64_t tick = 0;
  std::int64_t wanted = 0;
};

/// It is locked from now on.
LeaseRow lock_lease(Database& store, const std::string& holder) {
  const std::vector<SqlRow> rows = store.run(
      "UPDATE orrery_leases SET tick = tick WHERE account = $1 "
      "RETURNING fence, server, world, tick, wanted",
      holder);
  if (rows.empty()) {
    return {};
  }
  const SqlRow& row = rows.front();
  return {row.number(0), row.text(1), row.text(2), row.number(3), row.number<std::int64_t>(4)};
}

/// In one order, so that two transactions cannot each wait for the other.
std::map<std::string, LeaseRow> lock_leases(Database& store, const std::set<std::string>& holders) {
  std::map<std::string, LeaseRow> rows;
  for (const std::string& holder : holders) {
    rows[holder] = lock_lease(store, holder);
  }
  return rows;
}

Lease take_lease(Database& store, const std::string& holder, const std::string& server,
                 const std::string& world) {
  const std::vector<SqlRow> rows = store.run(
      "INSERT INTO orrery_leases (account, fence, server, world) VALUES ($1, 1, $2, $3) "
      "ON CONFLICT (account) DO UPDATE SET fence = orrery_leases.fence + 1, server = $2, "
      "world = $3, tick = 0, wanted = 0 RETURNING fence",
      holder, server, world);
  return {holder, rows.at(0).number(0)};
}

/// Asks for it back. Returns whether it may be taken now.
bool recall(Database& store, const std::string& holder, const LeaseRow& lease,
            std::chrono::milliseconds patience) {
  if (lease.server.empty() ||
      store.run("SELECT 1 FROM orrery_servers WHERE id = $1 AND room >= 0", lease.server).empty()) {
    return true;
  }
  store.run("INSERT INTO orrery_recalls VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
            lease.server, holder, lease.fence, lease.world);
  const std::int64_t now = store.now();
  if (lease.wanted == 0) {
    store.run("UPDATE orrery_leases SET wanted = $2 WHERE account = $1", holder, now);
  }
  return lease.wanted != 0 && now - lease.wanted >= patience.count();
}

/// Empty if it is a guest that is not travelling.
std::string holder_for(Database& store, const Applicant& applicant) {
  if (!applicant.account.empty()) {
    return applicant.account;
  }
  for (const std::string& secret : applicant.secrets) {
    for (const SqlRow& row : store.run(
             "SELECT account FROM orrery_transfers WHERE secret = $1 OR old_secret = $1", secret)) {
      if (row.text(0).size() > longest_account) {
        return row.text(0);
      }
    }
  }
  return {};
}

std::optional<Traveller> traveller_of(Database& store, const std::string& holder) {
  const std::vector<SqlRow> rows = store.run(
      "SELECT origin, destination, secret || old_secret, last_command, parcel "
      "FROM orrery_transfers WHERE account = $1",
      holder);
  if (rows.empty()) {
    return std::nullopt;
  }
  const SqlRow& row = rows.front();
  return Traveller{row.text(0), row.text(1), row.text(2), row.number(3),
                   from_base64url(row.text(4))};
}

bool has_ticket(Database& store, const Applicant& applicant) {
  return !store
              .run(
                  "UPDATE orrery_tickets SET expires = expires WHERE hash = $1 AND world = $2 "
                  "AND account IN ('', $3) AND expires > $4 RETURNING hash",
                  applicant.ticket, applicant.world, applicant.account, store.now())
              .empty();
}

void use_ticket(Database& store, const Applicant& applicant) {
  store.run("DELETE FROM orrery_tickets WHERE hash = $1", applicant.ticket);
  store.run("UPDATE orrery_worlds SET players = players + 1 WHERE name = $1 AND server = $2",
            applicant.world, applicant.server);
}

/// For one who brings no player along.
Outcome check_newcomer(const Applicant& applicant, bool ticket_is_good) {
  if (!applicant.secrets.empty()) {
    return Outcome::nothing_to_resume;
  }
  if (applicant.needs_ticket && !ticket_is_good) {
    return applicant.ticket.empty() ? Outcome::no_ticket : Outcome::bad_ticket;
  }
  return Outcome::granted;
}

Admission admit_holder(Database& store, const Applicant& applicant, const std::string& holder,
                       bool ticket_is_good, std::chrono::milliseconds patience) {
  store.run("INSERT INTO orrery_leases (account) VALUES ($1) ON CONFLICT DO NOTHING", holder);
  const LeaseRow lease = lock_lease(store, holder);
  Admission admission{.traveller = traveller_of(store, holder)};
  if (!admission.traveller) {
    admission.outcome = check_newcomer(applicant, ticket_is_good);
  } else if (admission.traveller->destination != applicant.world) {
    // If that world is gone, the player comes out here.
    Whereabouts found = find_world(store, admission.traveller->destination, applicant.server);
    if (found.state == Whereabouts::State::running) {
      return {.outcome = Outcome::elsewhere, .elsewhere = std::move(found)};
    }
  }
  if (admission.outcome != Outcome::granted) {
    return admission;
  }
  if (!recall(store, holder, lease, patience)) {
    return {Outcome::wait};
  }
  admission.lease = take_lease(store, holder, applicant.server, applicant.world);
  for (const SqlRow& row : store.run(
           "SELECT component, parcel FROM orrery_profiles WHERE account = $1 ORDER BY component",
           holder)) {
    admission.profile.push_back({row.text(0), "", from_base64url(row.text(1))});
  }
  return admission;
}

void put_traveller(Database& store, const std::string& holder, const Traveller& traveller) {
  const std::string_view secrets = traveller.secrets;
  store.run("INSERT INTO orrery_transfers VALUES ($1, $2, $3, $4, $5, $6, $7, $8)", holder,
            traveller.origin, traveller.destination, secrets.substr(0, secret_hash_digits),
            secrets.substr(std::min(secrets.size(), secret_hash_digits)), traveller.last_command,
            store.now(), to_base64url(traveller.parcel));
}

void write_account(Database& store, std::uint64_t tick, const AccountWrite& write) {
  const std::string& holder = write.lease.holder;
  for (const ProfileComponent& component : write.profile) {
    store.run(
        "INSERT INTO orrery_profiles VALUES ($1, $2, $3, $4) ON CONFLICT (account, component) "
        "DO UPDATE SET value = excluded.value, parcel = excluded.parcel "
        "WHERE orrery_profiles.parcel <> excluded.parcel",
        holder, component.name, component.json, to_base64url(component.parcel));
  }
  if (write.arrived || write.departure) {
    store.run("DELETE FROM orrery_transfers WHERE account = $1", holder);
  }
  if (write.departure) {
    put_traveller(store, holder, *write.departure);
  }
  if (!write.release) {
    store.run("UPDATE orrery_leases SET tick = $2 WHERE account = $1", holder, tick);
  } else if (holder.size() > longest_account && !write.departure) {
    store.run("DELETE FROM orrery_leases WHERE account = $1", holder);
  } else {
    store.run("UPDATE orrery_leases SET tick = $2, server = '', wanted = 0 WHERE account = $1",
              holder, tick);
  }
}

void write_batch(Database& store, std::span<const AccountWrite* const> batch,
                 const std::map<std::string, LeaseRow>& rows, Confirmation& confirmation) {
  const auto is_ours = [&](const AccountWrite* write) {
    return rows.at(write->lease.holder).fence == write->lease.fence;
  };
  const bool repeated = std::ranges::any_of(batch, [&](const AccountWrite* write) {
    return is_ours(write) && rows.at(write->lease.holder).tick >= confirmation.tick;
  });
  const bool allowed = std::ranges::all_of(batch, [&](const AccountWrite* write) {
    return is_ours(write) && !rows.at(write->lease.holder).server.empty();
  });
  for (const AccountWrite* write : batch) {
    if (repeated ? !is_ours(write) : !allowed) {
      drop_lease(store, write->lease);
      confirmation.lost.push_back(write->lease);
    } else if (!repeated) {
      write_account(store, confirmation.tick, *write);
    }
  }
}

}  // namespace

std::string new_guest_name() { return "guest:" + random_hex(longest_account / 2); }

Admission admit(Database& store, const Applicant& applicant, std::chrono::milliseconds patience) {
  const bool ticket_is_good = !applicant.ticket.empty() && has_ticket(store, applicant);
  const std::string holder = applicant.keeps_accounts ? holder_for(store, applicant) : "";
  Admission admission = holder.empty()
                            ? Admission{check_newcomer(applicant, ticket_is_good)}
                            : admit_holder(store, applicant, holder, ticket_is_good, patience);
  if (admission.outcome == Outcome::granted && ticket_is_good) {
    use_ticket(store, applicant);
  }
  return admission;
}

Lease lease_guest(Database& store, const std::string& server, const std::string& world) {
  return take_lease(store, new_guest_name(), server, world);
}

Confirmation write_accounts(Database& store, std::uint64_t tick,
                            std::span<const AccountWrite> writes) {
  std::set<std::string> holders;
  std::map<std::uint64_t, std::vector<const AccountWrite*>> batches;
  for (const AccountWrite& write : writes) {
    holders.insert(write.lease.holder);
    batches[write.batch].push_back(&write);
  }
  const std::map<std::string, LeaseRow> rows = lock_leases(store, holders);
  Confirmation confirmation{tick};
  for (const auto& [number, batch] : batches) {
    const std::size_t size = number != 0 ? batch.size() : 1;
    for (std::size_t first = 0; first < batch.size(); first += size) {
      write_batch(store, std::span(batch).subspan(first, size), rows, confirmation);
    }
  }
  return confirmation;
}

Confirmation reclaim_leases(Database& store, const std::string& server, std::uint64_t tick,
                            std::span<const Lease> leases) {
  std::set<std::string> holders;
  for (const Lease& lease : leases) {
    holders.insert(lease.holder);
  }
  const std::map<std::string, LeaseRow> rows = lock_leases(store, holders);
  Confirmation confirmation;
  for (const Lease& lease : leases) {
    const LeaseRow& row = rows.at(lease.holder);
    // A world that is behind its own writes was restored from a backup.
    if (row.fence != lease.fence || row.tick > tick) {
      drop_lease(store, lease);
      confirmation.lost.push_back(lease);
      continue;
    }
    confirmation.tick = std::max(confirmation.tick, row.tick);
    store.run("UPDATE orrery_leases SET server = $2 WHERE account = $1 AND server <> ''",
              lease.holder, server);
  }
  return confirmation;
}

void drop_lease(Database& store, const Lease& lease) {
  store.run(
      "UPDATE orrery_leases SET fence = fence + 1, server = '', tick = 0, wanted = 0 "
      "WHERE account = $1 AND fence = $2 AND server <> ''",
      lease.holder, lease.fence);
}

std::vector<Recall> recalls_for(Database& store, const std::string& server) {
  std::vector<Recall> recalls;
  for (const SqlRow& row :
       store.run("SELECT world, account, fence FROM orrery_recalls WHERE server = $1", server)) {
    recalls.push_back({row.text(0), {row.text(1), row.number(2)}});
  }
  return recalls;
}

void forget_recall(Database& store, const std::string& server, const Lease& lease) {
  store.run("DELETE FROM orrery_recalls WHERE server = $1 AND account = $2 AND fence = $3", server,
            lease.holder, lease.fence);
}

}  // namespace orrery::server
