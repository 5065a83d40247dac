#include "simulation/ledger.hpp"

#include <set>

namespace orrery::server {
namespace {

void with_members(auto& row, const auto& use) {
  use(row.holder, row.fence, row.seen, row.profile, row.due, row.batch, row.arrived, row.gone,
      row.destination, row.secrets, row.parcel, row.last_command);
}

}  // namespace

void Ledger::save(ByteWriter& out) const {
  out.write(std::uint64_t{rows.size()});
  for (const auto& [player, row] : rows) {
    out.write(player);
    with_members(row, [&](const auto&... members) { out.write(members...); });
  }
}

void Ledger::load(ByteReader& in, unsigned /*saved_version*/) {
  std::uint64_t count = 0;
  for (in.read(count); count != 0; --count) {
    Entity player;
    in.read(player);
    with_members(rows[player], [&](auto&... members) { in.read(members...); });
  }
}

void Ledger::note_changes(std::span<const Entity> players, std::uint64_t tick) {
  std::set<std::uint64_t> merged;
  for (const Entity player : players) {
    LedgerRow& row = rows.at(player);
    merged.insert(row.batch);
    row.due = row.batch = tick;
  }
  merged.erase(0);
  if (merged.empty()) {
    return;
  }
  for (auto& [player, row] : rows) {
    row.batch = merged.contains(row.batch) ? tick : row.batch;
  }
}

void Ledger::confirm(std::uint64_t tick) {
  for (auto& [player, row] : rows) {
    row.arrived = row.arrived <= tick ? 0 : row.arrived;
    if (row.due <= tick) {
      row.due = row.batch = 0;
    }
  }
  std::erase_if(rows, [](const auto& entry) { return entry.second.gone && entry.second.due == 0; });
}

}  // namespace orrery::server
