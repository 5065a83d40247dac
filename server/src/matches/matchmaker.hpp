// The clients that wait in a queue at this server. The listener thread adds them. The store's
// thread gives each a ticket in the store, and tells it where to go once its match is running.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <orrery/protocol/messages.hpp>

#include "store/queues.hpp"

namespace orrery::server {

/// One client's. It leaves the queue when the last owner lets go.
class QueuePlace {
 public:
  [[nodiscard]] protocol::Waiting waiting() const {
    const std::scoped_lock lock(mutex_);
    return waiting_;
  }
  /// It sends the client on, or away.
  [[nodiscard]] std::optional<protocol::Goodbye> goodbye() const {
    const std::scoped_lock lock(mutex_);
    return goodbye_;
  }

 private:
  friend class Matchmaker;

  // These do not change.
  const QueueRule* queue_ = nullptr;
  /// How many came before it.
  std::uint64_t arrival_ = 0;
  std::string ticket_;
  std::string account_;
  Waiter waiter_;
  bool code_may_be_new_ = false;

  mutable std::mutex mutex_;
  protocol::Waiting waiting_;
  std::optional<protocol::Goodbye> goodbye_;
};

class Matchmaker {
 public:
  static constexpr std::size_t max_listed = 100;

  using Route = std::function<protocol::Destination(const Whereabouts&)>;

  Matchmaker(std::vector<QueueRule> queues, std::string server, Route route)
      : queues_(std::move(queues)), server_(std::move(server)), route_(std::move(route)) {}

  // Any thread.
  [[nodiscard]] std::span<const QueueRule> queues() const { return queues_; }
  /// Null if there is none.
  [[nodiscard]] const QueueRule* queue_named(std::string_view name) const;
  /// Throws ProtocolError.
  std::shared_ptr<QueuePlace> enqueue(const protocol::Hello& hello, const std::string& account);
  [[nodiscard]] std::size_t waiting_in(const QueueRule& queue) const;
  [[nodiscard]] std::uint64_t arrivals() const { return arrivals_; }
  /// As they were a moment ago.
  [[nodiscard]] std::vector<ListedMatch> listed(const QueueRule& queue) const;

  // The store's thread.
  /// Serves those who still wait of the first so many clients that ever came.
  void run_round(Database& store, std::uint64_t arrivals);
  void renew_listing(Database& store);

 private:
  /// By their tickets' hashes.
  using Places = std::map<std::string, std::shared_ptr<QueuePlace>>;

  Places take_stock(std::uint64_t arrivals);
  void write_tickets(Database& store, const Places& places) const;
  [[nodiscard]] std::map<std::string, protocol::Goodbye> read_outcomes(Database& store,
                                                                       const Places& places) const;

  std::vector<QueueRule> queues_;
  std::string server_;
  Route route_;
  /// Only the store's thread uses it. The store may have tickets of clients that have gone.
  bool has_tickets_ = false;

  mutable std::mutex mutex_;
  std::atomic<std::uint64_t> arrivals_{0};
  std::vector<std::weak_ptr<QueuePlace>> places_;
  std::map<std::string, std::vector<ListedMatch>> listing_;
};

}  // namespace orrery::server
