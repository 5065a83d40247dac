#include "matches/account_writer.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include <orrery/protocol/printable.hpp>

#include "base/json.hpp"
#include "simulation/parcel.hpp"

namespace orrery::server {
namespace {

const protocol::Goodbye joined_elsewhere{protocol::Reason::replaced,
                                         "the account has joined another world"};
const protocol::Goodbye lease_is_lost{
    protocol::Reason::kicked, "the player's last changes could not be saved here: join again"};

Lease lease_of(const LedgerRow& row) { return {row.holder, row.fence}; }

/// On the store's thread, which so has the cost of the JSON.
AccountWrite write_for(const LedgerRow& row, const std::string& world) {
  AccountWrite write{lease_of(row), row.batch, {}, row.arrived != 0, row.gone};
  if (row.batch != 0) {
    for (const Parcel& part : split_parcel(decode_parcel(row.profile))) {
      write.profile.push_back({part.types.front().name,
                               column_as_json(part, part.tables.front().columns.front().values),
                               encode_parcel(part)});
    }
  }
  if (!row.parcel.empty()) {
    write.departure = {world, row.destination, row.secrets, row.last_command, row.parcel};
  }
  return write;
}

}  // namespace

AccountWriter::AccountWriter(MatchContext context)
    : context_(context),
      recovered_at_(context.tick()),
      reclaimed_(ledger().rows.empty()),
      in_doubt_(!reclaimed_) {}

std::shared_ptr<const AccountWriter::Write> AccountWriter::collect(std::uint64_t since,
                                                                   bool release_all) const {
  std::vector<LedgerRow> rows;
  for (const auto& [player, row] : ledger().rows) {
    const bool is_due = row.due > since && row.due <= context_.tick();
    if (is_due || (release_all && !row.gone)) {
      LedgerRow& copy = rows.emplace_back(row);
      copy.gone = copy.gone || release_all;
      copy.batch = is_due ? copy.batch : 0;
    }
  }
  if (rows.empty()) {
    return nullptr;
  }
  // A lease that has this tick's write already would take its release for a repeat.
  return std::make_shared<Write>(Write{context_.tick() + (release_all ? 1 : 0),
                                       protocol::printable(context_.state->name), std::move(rows)});
}

void AccountWriter::submit() {
  StoreThread& store = context_.cluster->store();
  if (reclaimed_) {
    answer_ = store.ask([write = write_](Database& database) {
      std::vector<AccountWrite> writes;
      writes.reserve(write->rows.size());
      for (const LedgerRow& row : write->rows) {
        writes.push_back(write_for(row, write->world));
      }
      return write_accounts(database, write->tick, writes);
    });
    return;
  }
  std::vector<Lease> leases;
  leases.reserve(ledger().rows.size());
  for (const auto& [player, row] : ledger().rows) {
    leases.push_back(lease_of(row));
  }
  answer_ =
      store.ask([leases, server = context_.cluster->id(), tick = recovered_at_](
                    Database& database) { return reclaim_leases(database, server, tick, leases); });
}

bool AccountWriter::send(std::uint64_t durable_tick, TimePoint now) {
  context_.state->match.unconfirmed_accounts = static_cast<std::uint64_t>(
      std::ranges::count_if(ledger().rows, [](const auto& row) { return row.second.due != 0; }));
  if (answer_.valid() || now < retry_at_) {
    return false;
  }
  if (reclaimed_ && !write_) {
    write_ = collect(0, false);
  }
  if (write_ && write_->tick > durable_tick) {
    return true;
  }
  if (write_ || !reclaimed_) {
    submit();
  }
  return false;
}

void AccountWriter::take_answer(TimePoint now) {
  if (!is_ready(answer_)) {
    return;
  }
  in_doubt_ = false;
  try {
    apply(answer_.get());
    reclaimed_ = true;
    write_.reset();
  } catch (const StoreError&) {
    retry_at_ = now + MatchContext::retry;
  }
}

void AccountWriter::apply(const Confirmation& confirmation) {
  const std::set<Lease> lost(confirmation.lost.begin(), confirmation.lost.end());
  Entry entry{.kind = Entry::Kind::confirm, .sequence = confirmation.tick};
  for (const auto& [player, row] : ledger().rows) {
    if (lost.contains(lease_of(row))) {
      entry.lost.push_back(player);
    }
  }
  context_.simulation->apply(entry);
  std::size_t evicted = 0;
  for (const Entity player : entry.lost) {
    evicted += context_.sessions->expel(player, lease_is_lost) ? 1U : 0U;
  }
  if (evicted != 0) {
    context_.log->warn(fmt::format("evicted {} players, whose leases have moved", evicted));
  }
  std::erase_if(departures_, [&](const auto& departure) {
    const auto& [player, waiting] = departure;
    if (ledger().rows.contains(player)) {
      return false;
    }
    context_.sessions->send_away(
        waiting.client,
        std::ranges::binary_search(entry.lost, player)
            ? lease_is_lost
            : protocol::Goodbye{protocol::Reason::moved,
                                "the player has gone to " + waiting.destination.world,
                                waiting.destination});
    return true;
  });
}

void AccountWriter::heed(const MatchSignals::Recalls& recalls) {
  if (recalls.empty()) {
    return;
  }
  MatchSignals::Recalls unknown = recalls;
  for (const auto& [player, row] : ledger().rows) {
    if (unknown.erase({row.holder, row.fence}) != 0) {
      context_.sessions->expel(player, joined_elsewhere);
    }
  }
  // Its join never happened, or a crash undid it.
  for (const auto& [holder, fence] : unknown) {
    context_.cluster->store().ask(
        [lease = Lease{holder, fence}](Database& store) { drop_lease(store, lease); });
  }
}

void AccountWriter::expect_departure(Entity player, ClientId client,
                                     protocol::Destination destination) {
  if (client != 0) {
    departures_[player] = {client, std::move(destination)};
  }
}

// No answer can be journalled any more. A restart learns how far this came when it reclaims.
void AccountWriter::close(std::uint64_t durable_tick) {
  if (!reclaimed_ || durable_tick < context_.tick()) {
    return;
  }
  const bool comes_back = context_.state->welcome.durable;
  const TimePoint deadline = Clock::now() + StoreThread::patience;
  const auto finish = [&] {
    if (write_ && !answer_.valid()) {
      submit();
    }
    try {
      return !write_ ||
             (answer_.wait_until(deadline) == std::future_status::ready && answer_.get().tick != 0);
    } catch (const StoreError&) {
      return false;
    }
  };
  bool saved = finish();
  if (saved) {
    write_ = collect(write_ ? write_->tick : 0, !comes_back);
    saved = finish();
  }
  if (!saved) {
    context_.log->warn(
        comes_back ? "the store is away, so the last changes of profiles wait for the next start"
                   : "the store is away, so the last changes of profiles are lost");
  }
}

}  // namespace orrery::server
