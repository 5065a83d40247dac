// A thread for the slow part of a checkpoint or a hash. Handing it work does not cost the tick
// thread its processor, as starting a new thread would.
#pragma once

#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>
#include <utility>

#include <pthread.h>

namespace orrery::server {

template <class Result>
class BackgroundThread {
 public:
  /// The last work must have finished. Destroying it finishes this too.
  template <class Work>
  std::future<Result> start(Work work) {
    const std::scoped_lock lock(mutex_);
    task_ = std::packaged_task<Result()>(std::move(work));
    changed_.notify_one();
    return task_.get_future();
  }

 private:
  void run(const std::stop_token& stop) {
#ifdef SCHED_BATCH
    const sched_param no_priority{};
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &no_priority);
#endif
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [this] { return task_.valid(); })) {
      std::packaged_task<Result()> task = std::exchange(task_, {});
      lock.unlock();
      task();
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::packaged_task<Result()> task_;
  std::jthread thread_{[this](const std::stop_token& stop) { run(stop); }};
};

}  // namespace orrery::server
