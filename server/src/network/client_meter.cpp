#include "network/client_meter.hpp"

#include <algorithm>
#include <utility>

namespace orrery::server {

ClientMeter::ClientMeter(ClientTable& table, ClientRow row)
    : table_(&table), client_(row.id), reported_at_(row.since) {
  table.add(std::move(row));
}

void ClientMeter::report(std::optional<Clock::duration> round_trip, std::uint64_t latest_tick,
                         TimePoint now) {
  if (now - reported_at_ < interval) {
    return;
  }
  const std::chrono::duration<double> passed = now - std::exchange(reported_at_, now);
  const auto bytes = static_cast<double>(sent_ - std::exchange(reported_sent_, sent_));
  LinkFigures link{round_trip, sent_, bytes / passed.count()};
  if (horizon_) {
    link.lag_ticks = latest_tick - std::min(latest_tick, *horizon_);
  }
  table_->update(client_, link);
}

}  // namespace orrery::server
