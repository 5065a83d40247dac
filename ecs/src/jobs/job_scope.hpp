// Says whether this thread is inside a job, so that using there what only the scheduling code may
// use is an error and not a race.
#pragma once

#include <utility>

namespace orrery::detail {

class JobScope {
 public:
  explicit JobScope(bool inside) : outer_(std::exchange(flag(), inside)) {}
  JobScope(const JobScope&) = delete;
  JobScope& operator=(const JobScope&) = delete;
  ~JobScope() { flag() = outer_; }

  static bool inside() { return flag(); }

 private:
  static bool& flag() {
    thread_local bool own = false;
    return own;
  }

  bool outer_;
};

}  // namespace orrery::detail
