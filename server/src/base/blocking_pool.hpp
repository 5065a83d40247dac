// A few threads for work that may block, such as syncing a file or loading a world. Jobs run in the
// order of their times. A thread that is stuck in one is made up for by another, so a job that
// never returns delays the rest only once.
#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <thread>

#include "base/clock.hpp"

namespace orrery::server {

/// Any thread may use it. It must outlive its jobs.
class BlockingPool {
 public:
  struct Options {
    /// Of its threads.
    const char* name;
    /// They are started when there is work for them.
    unsigned threads;
    /// With those that are stuck.
    unsigned most_threads;
    /// A thread counts as stuck once its job has taken this long.
    Clock::duration patience;
    /// A thread that wakes does not take the processor from a running one.
    bool yields = false;
  };

  /// Work that can be run again and again, but never twice at once. It must not throw.
  class Job {
   public:
    Job(BlockingPool& pool, std::function<void()> work) : pool_(&pool), work_(std::move(work)) {}
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;
    /// Waits for a run that has begun, and cancels one that has not.
    ~Job();

    /// Asks for one run that begins after this call. Of several times, the earliest counts.
    void run_at(TimePoint time);

   private:
    friend BlockingPool;

    BlockingPool* pool_;
    std::function<void()> work_;
    // The pool's mutex guards these. It is queued while it is due and not running.
    std::optional<TimePoint> due_;
    bool running_ = false;
    bool cancelled_ = false;
    std::multimap<TimePoint, Job*>::iterator place_;
    std::condition_variable returned_;
  };

  explicit BlockingPool(const Options& options);
  BlockingPool(const BlockingPool&) = delete;
  BlockingPool& operator=(const BlockingPool&) = delete;
  ~BlockingPool();

 private:
  struct Worker {
    std::optional<TimePoint> busy_since;
    bool gone = false;
    std::thread thread;
  };

  void enqueue(Job& job);
  void hire();
  void stop();
  void work(Worker& worker);
  /// Wakes and starts workers. Only this thread starts any, because they inherit its priority.
  void dispatch();
  void find_worker(TimePoint now);

  Options options_;
  std::mutex mutex_;
  std::condition_variable job_due_;
  std::condition_variable queue_changed_;
  std::multimap<TimePoint, Job*> queue_;
  std::list<Worker> workers_;
  unsigned idle_ = 0;
  bool stopping_ = false;
  std::thread dispatcher_;
};

}  // namespace orrery::server
