// A player's inputs, from when they arrive to their ticks. A tick takes one input at most, so no
// burst makes a player faster: that which names it, or else the newest of those that came late.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include <orrery/protocol/play.hpp>

namespace orrery::server {

class InputBuffer {
 public:
  /// It is dropped if a later one has been taken. Returns false if it is too far ahead to keep.
  bool add(protocol::Input input, std::uint64_t next_tick) {
    if (input.tick > next_tick + protocol::max_input_lead) {
      return false;
    }
    if (input.tick > taken_) {
      waiting_[input.tick] = std::move(input);
    }
    while (waiting_.size() > 1 && std::next(waiting_.begin())->first <= next_tick) {
      waiting_.erase(waiting_.begin());
    }
    return true;
  }

  void drop_unpinned() {
    std::erase_if(waiting_, [](const auto& entry) { return !entry.second.pinned; });
  }

  std::optional<protocol::Input> take(std::uint64_t tick) {
    std::optional<protocol::Input> newest;
    while (!waiting_.empty() && waiting_.begin()->first <= tick) {
      newest = std::move(waiting_.extract(waiting_.begin()).mapped());
      taken_ = newest->tick;
    }
    return newest;
  }

 private:
  std::map<std::uint64_t, protocol::Input> waiting_;
  std::uint64_t taken_ = 0;
};

}  // namespace orrery::server
