// Who is connected to a world, and how well each link does. The I/O threads keep their own clients'
// rows, and the tick thread reads them for admins. The lock covers one row or one page.
#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.hpp"
#include "replication/feed.hpp"

namespace orrery::server {

struct LinkFigures {
  std::optional<Clock::duration> round_trip{};
  std::uint64_t bytes_sent = 0;
  double bytes_per_second = 0;
  std::optional<std::uint64_t> lag_ticks{};
};

struct ClientRow {
  ClientId id = 0;
  /// What it calls itself.
  std::string name{};
  std::string address{};
  /// That of its join token.
  std::string subject{};
  TimePoint since{};
  LinkFigures link{};
};

class ClientTable {
 public:
  void add(ClientRow row) {
    const std::scoped_lock lock(mutex_);
    const ClientId id = row.id;
    rows_[id] = std::move(row);
  }

  void update(ClientId client, const LinkFigures& link) {
    const std::scoped_lock lock(mutex_);
    rows_.at(client).link = link;
  }

  void remove(ClientId client) {
    const std::scoped_lock lock(mutex_);
    rows_.erase(client);
  }

  [[nodiscard]] bool has(ClientId client) const {
    const std::scoped_lock lock(mutex_);
    return rows_.contains(client);
  }

  /// In the order of their ids, which is that of their coming.
  [[nodiscard]] std::vector<ClientRow> page(ClientId from, std::size_t most) const {
    std::vector<ClientRow> rows;
    const std::scoped_lock lock(mutex_);
    for (auto next = rows_.lower_bound(from); next != rows_.end() && rows.size() < most; ++next) {
      rows.push_back(next->second);
    }
    return rows;
  }

 private:
  mutable std::mutex mutex_;
  std::map<ClientId, ClientRow> rows_;
};

}  // namespace orrery::server
