// A batch lives on its submitter's stack and is listed while it may have unclaimed indices.
// Threads claim indices from an atomic counter; the mutex is only for joining and leaving a batch.
//
// Passing a cache line between cores costs more than a tiny batch does. So a worker looks only now
// and then, and joins a batch only if that was already there at its last look.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#ifdef __linux__
#include <sched.h>
#endif

#include <orrery/ecs/detail/job_help.hpp>
#include <orrery/ecs/detail/trace.hpp>
#include <orrery/ecs/detail/whereabouts.hpp>
#include <orrery/ecs/error.hpp>
#include <orrery/ecs/job_pool.hpp>

namespace orrery {
namespace {

using PoolClock = std::chrono::steady_clock;

// Waking a sleeping thread takes tens of microseconds, and a tick's stages follow one another more
// closely than that, so a thread watches for a moment before it sleeps.
constexpr std::chrono::microseconds watch_time(50);
constexpr std::chrono::microseconds between_looks(2);

constexpr std::atomic<detail::JobHelp> usual_help{detail::JobHelp::usual};
thread_local const std::atomic<detail::JobHelp>* own_help = &usual_help;

template <class Condition>
void spin(PoolClock::duration longest, const Condition& done) {
  if (done()) {
    return;
  }
  const PoolClock::time_point deadline = PoolClock::now() + longest;
  while (!done() && PoolClock::now() < deadline) {
  }
}

}  // namespace

void detail::choose_job_help(const std::atomic<JobHelp>& help) { own_help = &help; }

struct JobPool::Batch {
  std::size_t count;
  const void* job;
  Invoke invoke;
  /// The submitter's.
  detail::Trace::Activity activity = detail::Trace::current();
  detail::Whereabouts whereabouts = detail::Whereabouts::current();
  const std::atomic<detail::JobHelp>* help = own_help;
  detail::JobHelp first_help = help->load(std::memory_order_relaxed);
  std::atomic<std::size_t> next{0};
  /// Workers inside the batch. It changes under the crew's mutex.
  std::atomic<unsigned> helpers{0};
  std::mutex failure_mutex{};
  std::exception_ptr failure{};
  std::size_t failed_index = 0;

  /// Workers leave the rest to a submitter that has since been moved to the background.
  [[nodiscard]] bool wants(unsigned lane) const {
    return lane == 0 || help->load(std::memory_order_relaxed) == first_help;
  }

  void work(unsigned lane) {
    for (std::size_t index = 0;
         wants(lane) && (index = next.fetch_add(1, std::memory_order_relaxed)) < count;) {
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
    for (std::thread& worker : workers_) {
      worker.join();
    }
  }

  void hire(unsigned lane) {
    workers_.emplace_back([this, lane] { serve(lane); });
  }

  /// As many workers again, which are started by the first caller.
  Crew& background() {
    const std::scoped_lock lock(background_mutex_);
    if (!background_) {
      background_ = std::make_unique<Crew>();
      try {
        for (unsigned lane = 1; lane <= workers_.size(); ++lane) {
          background_->hire(lane);
        }
      } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer will do.
      }
    }
    return *background_;
  }

  void run(Batch& batch) {
    {
      const std::scoped_lock lock(mutex_);
      listed_.push_back(&batch);
      if (listed_.size() == 1) {
        post_news();
      }
    }
    work_listed_.notify_all();
    batch.work(0);
    {
      const std::scoped_lock lock(mutex_);
      unlist(batch);
    }
    const auto alone = [&] { return batch.helpers == 0; };
    spin(watch_time, alone);
    if (!alone()) {
      std::unique_lock lock(mutex_);
      helper_left_.wait(lock, alone);
    }
  }

 private:
  void serve(unsigned lane) {
    detail::reserve_signal_stack();
    while (true) {
      const bool idle = !watch();
      std::unique_lock lock(mutex_);
      // Any news wakes it, so that it watches again, and spares later batches the cost of waking
      // it.
      if (const std::uint64_t seen = news_; idle && listed_.empty()) {
        work_listed_.wait(lock, [&] { return stopping_ || news_ != seen; });
      }
      if (stopping_) {
        return;
      }
      if (listed_.empty()) {
        continue;
      }
      Batch& batch = *listed_.front();
      ++batch.helpers;
      lock.unlock();
      {
        const detail::Trace::Scope span(batch.activity);
        const detail::WhereaboutsScope helping(batch.whereabouts);
        own_help = batch.help;
        batch.work(lane);
      }
      lock.lock();
      unlist(batch);
      // After this the submitter may return, and the batch is gone.
      --batch.helpers;
      helper_left_.notify_all();
    }
  }

  /// True as soon as a batch lasts from one look to the next, and false if nothing happens.
  [[nodiscard]] bool watch() const {
    std::uint64_t seen = news_.load(std::memory_order_relaxed);
    PoolClock::time_point last_news = PoolClock::now();
    while (PoolClock::now() - last_news < watch_time) {
      spin(between_looks, [] { return false; });
      if (const std::uint64_t news = news_.load(std::memory_order_relaxed); news != seen) {
        seen = news;
        last_news = PoolClock::now();
      } else if (news % 2 != 0) {
        return true;
      }
    }
    return false;
  }

  void unlist(Batch& batch) {
    if (std::erase(listed_, &batch) != 0 && listed_.empty()) {
      post_news();
    }
  }

  void post_news() {
    news_.store(news_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  }

  std::mutex mutex_;
  std::condition_variable work_listed_;
  std::condition_variable helper_left_;
  std::vector<Batch*> listed_;
  bool stopping_ = false;
  std::mutex background_mutex_;
  std::unique_ptr<Crew> background_;
  /// Counts the times that the list became empty or stopped being so: it is odd while there is
  /// work.
  alignas(64) std::atomic<std::uint64_t> news_{0};
  /// Not std::jthread, which Apple's library lacks.
  std::vector<std::thread> workers_;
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
#ifdef __linux__
  cpu_set_t allowed;
  const unsigned count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                             ? static_cast<unsigned>(CPU_COUNT(&allowed))
                             : std::thread::hardware_concurrency();
#else
  const unsigned count = std::thread::hardware_concurrency();
#endif
  return std::clamp(count, 1U, max_threads);
}

void JobPool::run(std::size_t count, const void* job, Invoke invoke) {
  Batch batch{count, job, invoke};
  if (count > 1 && threads_ > 1 && batch.first_help != detail::JobHelp::none) {
    const detail::Trace::Scope span("parallel");
    (batch.first_help == detail::JobHelp::background ? crew_->background() : *crew_).run(batch);
  } else {
    batch.work(0);
  }
  if (batch.failure) {
    std::rethrow_exception(batch.failure);
  }
}

}  // namespace orrery
