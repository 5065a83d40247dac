// Where the bots of one thread note what they see, until another thread collects it.
#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <utility>

#include "report/report.hpp"

namespace orrery::bots {

class MetricsCollector {
 public:
  struct Notes {
    Metrics metrics;
    std::vector<Problem> problems;
    std::string scene;
  };

  /// Calls `change(notes)`, unless it is closed.
  template <class Change>
  void write(Change change) {
    const std::scoped_lock lock(mutex_);
    if (open_) {
      change(notes_);
    }
  }

  void add(const Metric& count, double amount = 1) {
    write([&](Notes& notes) { notes.metrics.add(count.name, amount); });
  }

  void add(const Problem& problem) {
    write([&](Notes& notes) {
      notes.metrics.add(problem.metric);
      add_problem(notes.problems, problem);
    });
  }

  void close() {
    const std::scoped_lock lock(mutex_);
    open_ = false;
  }

  Notes collect() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(notes_, {});
  }

  /// Bots that are connected now.
  std::atomic<int> online = 0;

 private:
  std::mutex mutex_;
  Notes notes_;
  bool open_ = true;
};

}  // namespace orrery::bots
