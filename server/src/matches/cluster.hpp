// This server among those that share its store, even if it is the only one. Ten times a second it
// fetches what others want of it and runs its queues, and at each heartbeat it says which worlds it
// has and how full they are.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "matches/matchmaker.hpp"
#include "matches/options.hpp"
#include "store/store_thread.hpp"

namespace orrery::server {

class WorldDirectory;

/// Any thread may use it. The directory and the log must outlive it.
class Cluster {
 public:
  /// The data directory may be empty. Throws InputError for a bad address of the store.
  Cluster(MatchOptions options, const std::string& data_directory, std::size_t max_worlds,
          WorldDirectory& directory, Log& log);
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  /// Tells the store that the server has stopped.
  ~Cluster();

  /// Call it once the first world is running, with the ports that the server listens on. A server
  /// that has no use for the store never opens it. Throws InputError.
  void start(std::uint16_t port, std::uint16_t http_port);

  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] StoreThread& store() { return store_; }
  [[nodiscard]] const StoreThread& store() const { return store_; }
  [[nodiscard]] const Matchmaker& matchmaker() const { return matchmaker_; }
  [[nodiscard]] std::chrono::milliseconds lease_timeout() const { return lease_timeout_; }
  /// Says once that profiles will not last, if that is so.
  void warn_if_forgetful();

  /// Throws ProtocolError.
  std::shared_ptr<QueuePlace> enqueue(const protocol::Hello& hello, const std::string& account);
  /// How a client of this server gets there.
  [[nodiscard]] protocol::Destination route_to(const Whereabouts& world) const;

  /// Worlds that this server is to open. Each comes again until it is running or has failed.
  std::vector<WorldOrder> take_orders();
  /// The world is gone. If the store never saw it run, those who wait for it are told this.
  void close_order(const std::string& world, const std::string& problem);
  /// A world has started, is ending, or takes players no more or again.
  void note_change();

  /// From now on it gets no new match, and no further player for those that it has.
  void drain();
  [[nodiscard]] bool draining() const { return draining_; }

 private:
  void run_round(Database& store, bool first);
  void fetch_orders(Database& store);
  void beat(Database& store);
  void pass_recalls(Database& store);

  MatchOptions options_;
  StoreAddress address_;
  std::size_t max_worlds_;
  WorldDirectory* directory_;
  Log* log_;
  std::string id_;
  std::chrono::milliseconds lease_timeout_;
  /// It is set before the store's thread starts.
  protocol::Destination own_address_;
  Matchmaker matchmaker_;
  std::atomic<bool> draining_{options_.draining};
  std::atomic<bool> changed_{false};
  std::atomic<bool> warned_{false};

  // Only the store's thread uses these.
  TimePoint next_beat_;
  TimePoint next_tidying_;

  std::mutex mutex_;
  std::vector<WorldOrder> orders_;
  /// With their problems, until the store has heard.
  std::map<std::string, std::string> closed_orders_;
  /// Last, so that its thread stops before anything that it uses is destroyed.
  StoreThread store_;
};

/// The text for a client that cannot be let in for want of the store.
inline constexpr std::string_view store_is_away =
    "the server cannot reach its store at the moment: try again";

}  // namespace orrery::server
