// What is wrong with a world's entities. Each fault is logged once, for as long as it lasts.
#pragma once

#include <set>
#include <string>

#include <orrery/ecs/logger.hpp>

namespace orrery::navigation::detail {

class FaultLog {
 public:
  /// A fault that has not been noted since is over.
  void begin() { current_.clear(); }
  void note(Entity entity, std::string fault) {
    constexpr std::size_t most = 1000;
    if (current_.size() < most) {
      current_.emplace(entity, std::move(fault));
    }
  }
  void write(World& world) {
    if (current_ == written_) {
      return;
    }
    for (const auto& fault : current_) {
      if (!written_.contains(fault)) {
        Logger(world, "navigation", fault.first).error("{}", fault.second);
      }
    }
    written_ = current_;
  }

 private:
  std::set<std::pair<Entity, std::string>> current_;
  std::set<std::pair<Entity, std::string>> written_;
};

}  // namespace orrery::navigation::detail
