// The worlds of one process, as any thread may know them.
#pragma once

#include <array>
#include <atomic>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "exchange/admin_queue.hpp"
#include "exchange/server_state.hpp"

namespace orrery::server {

/// What is known of the moment at which a world failed.
struct FailureContext {
  /// The one that threw.
  std::optional<std::string> system{};
  /// None if the world never ran.
  std::optional<std::uint64_t> tick{};
  /// The first tick that showed an admin's last edit, if that was recent.
  std::optional<std::uint64_t> edit_tick{};
};

struct WorldStatus {
  enum class Stage : std::uint8_t { loading, running, stopping, failed };
  static constexpr std::array<std::string_view, 4> stage_names{"loading", "running", "stopping",
                                                               "failed"};

  std::string name;
  Stage stage = Stage::loading;
  /// Null unless it is running.
  std::shared_ptr<ServerState> state{};
  /// Why it has failed.
  std::string problem{};
  /// It has failed, although its files hold a world that should be running.
  bool unopened = false;
  /// And it will be tried again.
  bool retried = false;
  FailureContext failure{};

  /// For strangers, so it has nothing of the problem.
  [[nodiscard]] std::string why_not_running() const {
    return (stage == Stage::failed ? "the world has " : "the world is ") +
           std::string(stage_name());
  }
  [[nodiscard]] std::string_view stage_name() const {
    return stage_names.at(static_cast<std::size_t>(stage));
  }
};

class WorldDirectory {
 public:
  WorldDirectory() = default;
  /// Of one world that is running, and must outlive it.
  explicit WorldDirectory(ServerState& state) {
    put({state.name, WorldStatus::Stage::running, {std::shared_ptr<void>(), &state}});
  }

  /// In the order in which they were added.
  [[nodiscard]] std::vector<WorldStatus> all() const {
    const std::scoped_lock lock(mutex_);
    return {worlds_.begin(), worlds_.end()};
  }

  /// How many are at this stage.
  [[nodiscard]] std::size_t count(WorldStatus::Stage stage) const {
    const std::scoped_lock lock(mutex_);
    return counts_.at(static_cast<std::size_t>(stage));
  }

  /// An empty name finds the first. While that is loading, its name is not known, and any finds it.
  [[nodiscard]] std::optional<WorldStatus> find(std::string_view name) const {
    const std::scoped_lock lock(mutex_);
    if (!worlds_.empty() && (name.empty() || worlds_.front().name.empty())) {
      return worlds_.front();
    }
    const auto found = by_name_.find(name);
    return found != by_name_.end() ? std::optional(*found->second) : std::nullopt;
  }

  /// Adds it, or replaces the one that has its name or has none yet.
  void put(WorldStatus status) {
    const std::scoped_lock lock(mutex_);
    if (auto unnamed = by_name_.extract("")) {
      unnamed.key() = status.name;
      by_name_.insert(std::move(unnamed));
    }
    const auto [place, is_new] = by_name_.try_emplace(status.name);
    if (is_new) {
      place->second = worlds_.emplace(worlds_.end());
    } else {
      --count_of(*place->second);
    }
    ++count_of(status);
    *place->second = std::move(status);
  }

  void remove(std::string_view name) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = by_name_.find(name); found != by_name_.end()) {
      --count_of(*found->second);
      worlds_.erase(found->second);
      by_name_.erase(found);
    }
  }

  /// For requests to add and remove worlds.
  AdminQueue admin_queue;
  /// False while those that were there at the start are loading, and once the server is stopping.
  std::atomic<bool> ready{true};
  /// No world ticks while this is set.
  std::atomic<bool> held{false};
  /// On the UDP port, which all the worlds share.
  std::atomic<std::uint64_t> refused_packets{0};

 private:
  std::size_t& count_of(const WorldStatus& status) {
    return counts_.at(static_cast<std::size_t>(status.stage));
  }

  mutable std::mutex mutex_;
  std::list<WorldStatus> worlds_;
  std::map<std::string, std::list<WorldStatus>::iterator, std::less<>> by_name_;
  /// By stage.
  std::array<std::size_t, WorldStatus::stage_names.size()> counts_{};
};

}  // namespace orrery::server
