// Starts, watches and ends the worlds of a process. Only the main thread uses it.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "runtime/served_world.hpp"

namespace orrery::server {

class Supervisor {
 public:
  /// Starts to load the first world.
  Supervisor(RunOptions options, WorldServices services);

  /// Call it often. It answers requests to add and remove worlds, logs those that have failed,
  /// and tries again those that the machine kept from opening.
  /// If that leaves none, or the first cannot be loaded, it throws what that world threw.
  void look();

  /// By name, but the first has none. They are valid until the next `look`.
  [[nodiscard]] std::map<std::string, ServedWorld*> running() const;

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
  };

  void adopt_first();
  void take(const std::shared_ptr<AdminTask>& task);
  void add(const std::shared_ptr<AdminTask>& task);
  void remove(const std::shared_ptr<AdminTask>& task, const std::string& name);
  void reopen(const std::string& name, Ward& ward);
  /// Returns whether it stays.
  bool review(const std::string& name, Ward& ward);
  void note_failure(const std::string& name, Ward& ward);
  [[nodiscard]] std::string problem_of(const std::string& name) const;
  /// Moves a world's files to where no start will find them.
  void set_aside(const std::string& name) const;
  void answer(Ward& ward, AdminReply reply) const;

  RunOptions options_;
  WorldServices services_;
  /// The first has no name here until it has started.
  std::map<std::string, Ward> wards_;
  std::string first_;
  bool first_started_ = false;
  std::exception_ptr last_failure_;
  bool last_failed_after_edit_ = false;
};

}  // namespace orrery::server
