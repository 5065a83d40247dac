// Sees that a predicted event reaches the game once: not again when its tick is run again, and not
// again when the server tells of it. A correction may move an event by a few ticks, so that counts
// as the same one.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "structs.hpp"

namespace orrery::prediction {

/// An event's entities are given by their keys.
class Effects {
 public:
  /// `slack` is the most ticks that an event may move by.
  explicit Effects(std::uint64_t slack) : slack_(slack) {}

  /// What was predicted after this tick is in doubt, and the next run may have it again.
  void roll_back(std::uint64_t last_right);
  /// Takes the events of ticks that have just been run.
  void offer(std::vector<Event> events);
  /// Returns whether the server's event has been fired already.
  bool hear(const Event& event);
  std::optional<Event> take();
  void forget_before(std::uint64_t tick);

 private:
  struct Fired {
    Event event;
    /// The latest run has it.
    bool predicted = true;
    bool heard = false;
  };

  Fired* nearest(const Event& event, std::uint64_t slack,
                 const std::function<bool(const Fired&)>& suits);

  std::uint64_t slack_;
  std::deque<Fired> fired_;
  std::deque<Event> waiting_;
  /// The server has told of all that happened before this tick.
  std::uint64_t heard_tick_ = 0;
};

}  // namespace orrery::prediction
