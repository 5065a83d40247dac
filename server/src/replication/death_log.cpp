#include "replication/death_log.hpp"

#include <algorithm>
#include <ranges>

#include <orrery/protocol/messages.hpp>

namespace orrery::server {

void DeathLog::add(const EncodedBlock& block, std::uint64_t serial) {
  if (block.deaths.empty()) {
    return;
  }
  Number& latest = latest_[block.channel.stream];
  for (const Death& death : block.deaths) {
    entries_.push_back({death, block.channel.stream, block.version, block.tick, serial, latest});
    latest = first_ + entries_.size() - 1;
  }
}

void DeathLog::forget_old(std::uint64_t serial) {
  while (!entries_.empty() && (entries_.size() > protocol::max_missed_deaths ||
                               entries_.front().serial + max_snapshots < serial)) {
    if (const auto found = latest_.find(entries_.front().stream); found->second == first_) {
      latest_.erase(found);
    }
    entries_.pop_front();
    ++first_;
  }
}

DeathLog::Number DeathLog::latest_in(std::uint64_t stream) const {
  const auto found = latest_.find(stream);
  return found != latest_.end() ? found->second : 0;
}

void DeathLog::list(Number latest, Heard heard, std::vector<std::uint64_t>& ids) const {
  std::vector<Death> missed;
  for (Number number = latest; number >= first_; number = entries_[number - first_].previous) {
    const Entry& entry = entries_[number - first_];
    if (entry.version <= heard.version || entry.tick < heard.tick) {
      break;
    }
    missed.push_back(entry.death);
  }
  // Of those that died in one slot, the client can have seen only the first there. The others are
  // mostly short-lived, and listing them all could cost more than the deltas that it has skipped.
  constexpr std::size_t always_listed = 64;
  std::vector<bool> listed;
  for (const Death& death : std::views::reverse(missed)) {
    listed.resize(std::max<std::size_t>(listed.size(), death.slot + 1));
    if (!listed[death.slot] || missed.size() <= always_listed) {
      ids.push_back(death.id);
    }
    listed[death.slot] = true;
  }
}

}  // namespace orrery::server
