// Starts, watches and ends the worlds of a process. Only the main thread uses it.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "matches/reservations.hpp"
#include "runtime/served_world.hpp"

namespace orrery::server {

struct WorldRequest;

class Supervisor {
 public:
  /// Starts to load the first world. The options must have a cluster.
  Supervisor(RunOptions options, WorldServices services);

  /// Call it often. It answers requests to add and remove worlds, logs those that have failed,
  /// and tries again those that the machine kept from opening.
  /// If that leaves none, or the first cannot be loaded, it throws what that world threw.
  void look();

  /// By name, but the first has none. They are valid until the next `look`.
  [[nodiscard]] std::map<std::string, ServedWorld*> running() const;

  /// It is draining, and has no match left.
  [[nodiscard]] bool drained() const;
  /// A world has ended by itself, and nobody plays in any other.
  [[nodiscard]] bool has_served() const;

  /// Stops them all, side by side. Throws if one could not be saved.
  void stop();

 private:
  struct Ward {
    std::unique_ptr<ServedWorld> thread;
    /// The request that waits for it to start, or to be gone.
    std::shared_ptr<AdminTask> task{};
    bool removing = false;
    /// It was there when the server started, and this is the first try at opening it.
    bool reopened = false;
    std::optional<TimePoint> retry_at{};
    unsigned retries = 0;
    /// The store has ordered it.
    bool ordered = false;
    /// From when it has started.
    std::shared_ptr<ServerState> state{};
    /// When it last had a player.
    TimePoint used_at{};
    bool over = false;
  };

  void adopt_first();
  void take(const std::shared_ptr<AdminTask>& task);
  /// Throws Refusal and std::system_error.
  Ward& open(WorldRequest request);
  void remove(const std::shared_ptr<AdminTask>& task, const std::string& name);
  void reopen(const std::string& name, Ward& ward);
  /// Returns whether it stays.
  bool review(const std::string& name, Ward& ward);
  void note_failure(const std::string& name, Ward& ward);
  [[nodiscard]] std::string problem_of(const std::string& name) const;
  /// Moves a world's files to where no start will find them.
  void set_aside(const std::string& name) const;
  void answer(Ward& ward, AdminReply reply) const;
  void return_memory(bool a_world_has_ended);

  // In supervisor_matches.cpp.
  void take_orders();
  void watch(const std::string& name, Ward& ward);
  [[nodiscard]] std::optional<Clock::duration> idle_timeout(const std::string& name) const;
  /// For one that will not run again. Returns whether it is gone.
  bool retire(const std::string& name, const Ward& ward);
  void drain();
  [[nodiscard]] std::size_t matches() const;

  RunOptions options_;
  Cluster* cluster_ = options_.serve.cluster;
  Reservations reservations_{*cluster_};
  WorldServices services_;
  /// The first has no name here until it has started.
  std::map<std::string, Ward> wards_;
  std::string first_;
  bool first_started_ = false;
  bool had_match_ = false;
  std::optional<TimePoint> return_memory_at_;
  std::exception_ptr last_failure_;
  bool last_failed_after_edit_ = false;
};

}  // namespace orrery::server
