// Measures one client's link, and keeps its row in the world's table for as long as it lives.
#pragma once

#include <optional>

#include "exchange/client_table.hpp"

namespace orrery::server {

/// Only the client's I/O thread uses it. The table must outlive it.
class ClientMeter {
 public:
  static constexpr std::chrono::seconds interval{1};

  ClientMeter(ClientTable& table, ClientRow row);
  ClientMeter(const ClientMeter&) = delete;
  ClientMeter& operator=(const ClientMeter&) = delete;
  ~ClientMeter() { table_->remove(client_); }

  void add_sent(std::size_t bytes) { sent_ += bytes; }
  /// All that the client has been sent is at least as new as this tick.
  void set_horizon(std::uint64_t tick) { horizon_ = tick; }
  /// Renews the row, if the interval has passed.
  void report(std::optional<Clock::duration> round_trip, std::uint64_t latest_tick, TimePoint now);

 private:
  ClientTable* table_;
  ClientId client_;
  std::uint64_t sent_ = 0;
  std::optional<std::uint64_t> horizon_;
  TimePoint reported_at_;
  std::uint64_t reported_sent_ = 0;
};

}  // namespace orrery::server
