// A batch lives on its submitter's stack and is listed while it may have unclaimed indices.
// Threads claim indices from an atomic counter; the mutex is only for joining and leaving a batch.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include <sched.h>

#include <orrery/ecs/detail/trace.hpp>
#include <orrery/ecs/error.hpp>
#include <orrery/ecs/job_pool.hpp>

namespace orrery {
namespace {

// Waking a sleeping thread takes tens of microseconds, and a tick's stages follow one another more
// closely than that, so a thread watches for a moment before it sleeps.
template <class Condition>
void spin_briefly(const Condition& done) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(50);
  while (!done() && std::chrono::steady_clock::now() < deadline) {
  }
}

}  // namespace

struct JobPool::Batch {
  std::size_t count;
  const void* job;
  Invoke invoke;
  /// The submitter's.
  detail::Trace::Activity activity = detail::Trace::current();
  std::atomic<std::size_t> next{0};
  /// Workers inside the batch. It changes under the crew's mutex.
  std::atomic<unsigned> helpers{0};
  std::mutex failure_mutex{};
  std::exception_ptr failure{};
  std::size_t failed_index = 0;

  void work(unsigned lane) {
    for (std::size_t index = 0; (index = next.fetch_add(1, std::memory_order_relaxed)) < count;) {
      try {
        invoke(job, index, lane);
      } catch (...) {
        const std::scoped_lock lock(failure_mutex);
        if (!failure || index < failed_index) {
          failure = std::current_exception();
          failed_index = index;
        }
      }
    }
  }
};

class JobPool::Crew {
 public:
  Crew() = default;
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;

  ~Crew() {
    {
      const std::scoped_lock lock(mutex_);
      stopping_ = true;
    }
    work_listed_.notify_all();
  }

  void hire(unsigned lane) {
    workers_.emplace_back([this, lane] { serve(lane); });
  }

  void run(Batch& batch) {
    {
      const std::scoped_lock lock(mutex_);
      listed_.push_back(&batch);
      any_listed_ = true;
    }
    work_listed_.notify_all();
    batch.work(0);
    {
      const std::scoped_lock lock(mutex_);
      unlist(batch);
    }
    const auto alone = [&] { return batch.helpers == 0; };
    spin_briefly(alone);
    if (!alone()) {
      std::unique_lock lock(mutex_);
      helper_left_.wait(lock, alone);
    }
  }

 private:
  void serve(unsigned lane) {
    while (true) {
      spin_briefly([this] { return any_listed_.load(); });
      std::unique_lock lock(mutex_);
      work_listed_.wait(lock, [this] { return stopping_ || !listed_.empty(); });
      if (stopping_) {
        return;
      }
      Batch& batch = *listed_.front();
      ++batch.helpers;
      lock.unlock();
      {
        const detail::Trace::Scope span(batch.activity);
        batch.work(lane);
      }
      lock.lock();
      unlist(batch);
      // After this the submitter may return, and the batch is gone.
      --batch.helpers;
      helper_left_.notify_all();
    }
  }

  void unlist(Batch& batch) {
    std::erase(listed_, &batch);
    any_listed_ = !listed_.empty();
  }

  std::mutex mutex_;
  std::condition_variable work_listed_;
  std::condition_variable helper_left_;
  std::vector<Batch*> listed_;
  std::atomic<bool> any_listed_{false};
  bool stopping_ = false;
  /// Last, so that the threads are joined before anything that they use is destroyed.
  std::vector<std::jthread> workers_;
};

JobPool::JobPool(unsigned threads) : threads_(threads), crew_(std::make_unique<Crew>()) {
  if (threads == 0 || threads > max_threads) {
    throw Error("a job pool has 1 to " + std::to_string(max_threads) + " threads");
  }
  for (unsigned lane = 1; lane < threads; ++lane) {
    crew_->hire(lane);
  }
}

JobPool::~JobPool() = default;

unsigned JobPool::available_threads() {
  cpu_set_t allowed;
  const unsigned count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                             ? static_cast<unsigned>(CPU_COUNT(&allowed))
                             : std::thread::hardware_concurrency();
  return std::clamp(count, 1U, max_threads);
}

void JobPool::run(std::size_t count, const void* job, Invoke invoke) {
  Batch batch{count, job, invoke};
  if (count > 1 && threads_ > 1) {
    crew_->run(batch);
  } else {
    batch.work(0);
  }
  if (batch.failure) {
    std::rethrow_exception(batch.failure);
  }
}

}  // namespace orrery
