// The safety checks: it knows which systems and jobs have a hold on a world, and turns a race with
// one of them into an Error. With no hold, a check is one comparison, so every build has them.
#pragma once

#include <atomic>
#include <span>
#include <string_view>
#include <vector>

#include <orrery/ecs/detail/filter.hpp>

namespace orrery::detail {

/// Holds come and go on one thread, while nothing runs. Any thread may check.
class Safety {
 public:
  struct Hold {
    const void* owner = nullptr;
    /// "system" or "job".
    std::string_view kind;
    std::string_view name;
    std::span<const Access> accesses;
  };

  /// While one exists, a structural change is an error, because it would move rows under a loop.
  class Loop {
   public:
    explicit Loop(Safety& safety) : safety_(&safety) { ++safety_->loops_; }
    Loop(const Loop&) = delete;
    Loop& operator=(const Loop&) = delete;
    ~Loop() { --safety_->loops_; }

   private:
    Safety* safety_;
  };

  void hold(const Hold& hold) { holds_.push_back(hold); }
  void release(const void* owner);
  /// While the holders run side by side, any direct write is a race.
  void set_running(bool running) { running_ = running; }

  /// `type` is the component that is being added or removed, if any.
  void check_structure(const ComponentType* type) const {
    if (!holds_.empty() || loops_.load(std::memory_order_relaxed) != 0) {
      refuse_structure(type);
    }
  }
  void check(const ComponentType& type, bool writes) const {
    if (!holds_.empty()) {
      const Access access{&type, type.name, writes};
      check_holds(std::span(&access, 1));
    }
  }
  void check(std::span<const Access> accesses) const {
    if (!holds_.empty()) {
      check_holds(accesses);
    }
  }

 private:
  void check_holds(std::span<const Access> accesses) const;
  [[noreturn]] void refuse_structure(const ComponentType* type) const;

  std::vector<Hold> holds_;
  std::atomic<int> loops_{0};
  bool running_ = false;
};

}  // namespace orrery::detail
