// The worlds of one process, as any thread may know them.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "exchange/desk.hpp"
#include "exchange/server_state.hpp"

namespace orrery::server {

struct Listing {
  enum class Stage : std::uint8_t { loading, running, stopping, failed };
  static constexpr std::array<std::string_view, 4> stage_names{"loading", "running", "stopping",
                                                               "failed"};

  std::string name;
  Stage stage = Stage::loading;
  /// Null unless it is running.
  std::shared_ptr<ServerState> state{};
  /// Why it has failed.
  std::string problem{};

  /// For strangers, so it has nothing of the problem.
  [[nodiscard]] std::string why_not_running() const {
    return (stage == Stage::failed ? "the world has " : "the world is ") +
           std::string(stage_name());
  }
  [[nodiscard]] std::string_view stage_name() const {
    return stage_names.at(static_cast<std::size_t>(stage));
  }
};

class Directory {
 public:
  Directory() = default;
  /// Of one world that is running, and must outlive it.
  explicit Directory(ServerState& state)
      : listings_{{state.name, Listing::Stage::running, {std::shared_ptr<void>(), &state}}} {}

  /// In the order in which they were added.
  [[nodiscard]] std::vector<Listing> all() const {
    const std::scoped_lock lock(mutex_);
    return listings_;
  }

  /// An empty name finds the first. While that is loading, its name is not known, and any finds it.
  [[nodiscard]] std::optional<Listing> find(std::string_view name) const {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find_if(listings_, [&](const Listing& listing) {
      return name.empty() || listing.name.empty() || listing.name == name;
    });
    return found != listings_.end() ? std::optional(*found) : std::nullopt;
  }

  /// Adds it, or replaces the one that has its name or has none yet.
  void put(Listing listing) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find_if(listings_, [&](const Listing& old) {
      return old.name.empty() || old.name == listing.name;
    });
    (found != listings_.end() ? *found : listings_.emplace_back()) = std::move(listing);
  }

  void remove(std::string_view name) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(listings_, [&](const Listing& listing) { return listing.name == name; });
  }

  /// For requests to add and remove worlds.
  Desk desk;
  /// False while those that were there at the start are loading, and once the server is stopping.
  std::atomic<bool> ready{true};

 private:
  mutable std::mutex mutex_;
  std::vector<Listing> listings_;
};

}  // namespace orrery::server
