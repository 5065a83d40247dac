// Gives each world its turns on a fixed number of threads, earliest deadline first.
//
// A turn cannot be interrupted, so a slow world is dealt with by leaving it the thread that it is
// on and starting another for the rest:
// - A turn that is still running after `patience` keeps its thread until it ends.
// - A world with two long turns close together is *heavy*, and keeps a thread between turns too.
// - A world that *overruns* takes longer than its period. If it keeps on, and any other world is
// not
//   heavy, its thread's priority is lowered. A process may not raise that again, so the thread ends
//   once the world behaves.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "base/clock.hpp"

namespace orrery::server {

/// Any thread may call it. Every task must have ended before it is destroyed.
class TickScheduler {
 public:
  static constexpr std::chrono::milliseconds patience{10};
  /// A turn is long if it takes more than this, or than a quarter of its period.
  static constexpr std::chrono::milliseconds long_turn{5};
  /// For how long a world may overrun before its priority is lowered.
  static constexpr std::chrono::milliseconds overrun_allowance{50};
  /// So many good turns in a row clear a world's record.
  static constexpr unsigned turns_to_forgive = 20;
  /// What is added to the niceness of a thread that is lowered.
  static constexpr int lowered_by = 10;

  /// With so many tasks, a world's memory has left the processor's caches before its next turn.
  static constexpr std::size_t crowd = 64;
  /// In a crowd, a small world that nobody is watching takes its turns in bursts, this far apart.
  static constexpr std::chrono::milliseconds burst_interval{100};

  /// None of its functions may throw.
  struct Task {
    Clock::duration period;
    TimePoint first_deadline;
    /// Returns the next deadline, or nothing to end the task.
    std::function<std::optional<TimePoint>()> turn;
    /// It is called once, after the last turn, and must be quick.
    std::function<void()> on_end;
    /// Whether nobody would notice if the next turn were late. It is called after a turn.
    std::function<bool()> unwatched = [] { return false; };
  };

  struct Entry;
  using Handle = std::shared_ptr<Entry>;

  explicit TickScheduler(unsigned threads, std::function<TimePoint()> now = Clock::now);
  TickScheduler(const TickScheduler&) = delete;
  TickScheduler& operator=(const TickScheduler&) = delete;
  ~TickScheduler();

  Handle add(Task task);
  /// The task gets no further turn. It does not wait, but may itself call `on_end`.
  void end(const Handle& entry);

 private:
  struct Worker;
  struct Waiting {
    TimePoint deadline;
    Handle entry;
  };
  using Lock = std::unique_lock<std::mutex>;

  void hire();
  void stop();
  void work(Worker& worker);
  /// Null once the scheduler is stopping.
  Handle await_turn(Lock& lock);
  /// Runs one turn, or more while the worker is the task's own.
  void serve(Worker& worker, const Handle& entry, Lock& lock);
  /// Returns false if that was the last.
  bool take_turn(Worker& worker, Entry& entry, Lock& lock);
  void judge(Entry& entry, Clock::duration took);
  [[nodiscard]] Clock::duration slack() const;
  void enqueue(const Handle& entry);
  void retire(Entry& entry, Lock& lock);
  /// The worker stops being one of the shared ones.
  void release(Worker& worker);
  void lower_if_overrunning(Worker& worker, const Entry& entry, Clock::duration took) const;
  [[nodiscard]] bool has_light_neighbour(const Entry& entry) const;
  /// Only this thread starts workers later on, because they inherit its priority.
  void watch();
  /// Returns how soon to look again.
  Clock::duration look_at_workers();

  unsigned threads_;
  std::function<TimePoint()> now_;
  std::mutex mutex_;
  /// A heap, with the earliest in front.
  std::vector<Waiting> queue_;
  std::list<Worker> workers_;
  unsigned shared_workers_ = 0;
  std::size_t tasks_ = 0;
  std::size_t heavy_tasks_ = 0;
  /// One idle worker waits for the next deadline, and the others until they are needed.
  bool has_timekeeper_ = false;
  std::condition_variable front_changed_;
  std::condition_variable worker_needed_;
  std::condition_variable watcher_needed_;
  bool stopping_ = false;
  std::thread watcher_;
};

}  // namespace orrery::server
