#include "runtime/tick_scheduler.hpp"

#include <algorithm>
#include <system_error>
#include <tuple>
#include <utility>

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <orrery/ecs/detail/job_help.hpp>

namespace orrery::server {
namespace {

using detail::JobHelp;

// Waking a thread costs more than a small world's tick. So among many worlds a turn may be this
// late, if that lets one waking serve several.
constexpr std::chrono::milliseconds turn_slack{1};
constexpr std::chrono::milliseconds turn_slack_in_a_crowd{4};
// Among many worlds, one whose turns are shorter gains less from the job pool than its workers
// cost.
constexpr std::chrono::microseconds worth_the_job_pool{500};

}  // namespace

// The scheduler's mutex guards all of these two but `task` and `help`.

struct TickScheduler::Entry {
  Task task;
  TimePoint deadline;
  bool ending = false;
  bool heavy = false;
  bool in_bursts = false;
  Clock::duration last_turn{};
  unsigned since_long_turn = turns_to_forgive;
  unsigned since_overrun = turns_to_forgive;
  /// The sum of the last turns, as far back as they all overran.
  Clock::duration overran{};
  /// For a thread of its own to sleep on.
  std::condition_variable end_asked{};
};

struct TickScheduler::Worker {
  id_t id = 0;
  bool shared = true;
  bool lowered = false;
  bool gone = false;
  /// Null between turns.
  Entry* running = nullptr;
  TimePoint started;
  std::atomic<JobHelp> help{JobHelp::usual};
  std::thread thread;
};

TickScheduler::TickScheduler(unsigned threads, std::function<TimePoint()> now)
    : threads_(threads), now_(std::move(now)) {
  try {
    const std::scoped_lock lock(mutex_);
    while (shared_workers_ < threads_) {
      hire();
    }
    watcher_ = std::thread([this] { watch(); });
  } catch (const std::system_error&) {
    stop();
    throw;
  }
}

TickScheduler::~TickScheduler() { stop(); }

void TickScheduler::stop() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  watcher_needed_.notify_all();
  front_changed_.notify_all();
  worker_needed_.notify_all();
  if (watcher_.joinable()) {
    watcher_.join();
  }
  for (Worker& worker : workers_) {
    worker.thread.join();
  }
}

TickScheduler::Handle TickScheduler::add(Task task) {
  auto entry = std::make_shared<Entry>();
  entry->deadline = task.first_deadline;
  entry->task = std::move(task);
  const std::scoped_lock lock(mutex_);
  enqueue(entry);
  ++tasks_;
  if (!has_timekeeper_) {
    worker_needed_.notify_one();
  }
  watcher_needed_.notify_one();
  return entry;
}

void TickScheduler::end(const Handle& entry) {
  Lock lock(mutex_);
  entry->ending = true;
  entry->end_asked.notify_one();
  if (std::erase_if(queue_, [&](const Waiting& waiting) { return waiting.entry == entry; }) != 0) {
    std::ranges::make_heap(queue_, std::greater(), &Waiting::deadline);
    retire(*entry, lock);
  }
}

Clock::duration TickScheduler::slack() const {
  return tasks_ >= crowd ? turn_slack_in_a_crowd : turn_slack;
}

void TickScheduler::enqueue(const Handle& entry) {
  queue_.push_back({entry->deadline, entry});
  std::ranges::push_heap(queue_, std::greater(), &Waiting::deadline);
  if (has_timekeeper_ && queue_.front().entry == entry) {
    front_changed_.notify_one();
  }
}

void TickScheduler::retire(Entry& entry, Lock& lock) {
  --tasks_;
  heavy_tasks_ -= entry.heavy ? 1U : 0U;
  lock.unlock();
  entry.task.on_end();
  lock.lock();
}

void TickScheduler::hire() {
  std::list<Worker> hired(1);
  Worker& worker = hired.front();
  worker.thread = std::thread([this, &worker] { work(worker); });
  workers_.splice(workers_.end(), hired);
  ++shared_workers_;
}

void TickScheduler::release(Worker& worker) {
  worker.shared = false;
  worker.help = JobHelp::usual;
  --shared_workers_;
  worker_needed_.notify_one();
  watcher_needed_.notify_one();
}

void TickScheduler::work(Worker& worker) {
  pthread_setname_np(pthread_self(), "orrery-tick");
  detail::choose_job_help(worker.help);
  Lock lock(mutex_);
  worker.id = static_cast<id_t>(gettid());
  while (worker.shared) {
    const Handle entry = await_turn(lock);
    if (!entry) {
      return;
    }
    serve(worker, entry, lock);
  }
  worker.gone = true;
  worker_needed_.notify_one();
  watcher_needed_.notify_one();
}

TickScheduler::Handle TickScheduler::await_turn(Lock& lock) {
  while (!stopping_) {
    const TimePoint now = now_();
    if (!queue_.empty() && queue_.front().deadline <= now) {
      std::ranges::pop_heap(queue_, std::greater(), &Waiting::deadline);
      Handle entry = std::move(queue_.back().entry);
      queue_.pop_back();
      // One thread does all the work for as long as that makes no turn late.
      if (!has_timekeeper_ && !queue_.empty() &&
          queue_.front().deadline + (2 * slack()) < now + entry->last_turn) {
        worker_needed_.notify_one();
      }
      return entry;
    }
    if (queue_.empty() || has_timekeeper_) {
      worker_needed_.wait(lock);
      continue;
    }
    const Clock::duration least = queue_.size() > 1 ? slack() : Clock::duration{};
    has_timekeeper_ = true;
    front_changed_.wait_for(lock, std::max(queue_.front().deadline - now, least));
    has_timekeeper_ = false;
  }
  return nullptr;
}

void TickScheduler::serve(Worker& worker, const Handle& entry, Lock& lock) {
  if (entry->heavy) {
    release(worker);
  }
  Clock::duration spent{};
  while (!entry->ending && take_turn(worker, *entry, lock)) {
    spent += entry->last_turn;
    if (entry->in_bursts && worker.shared && spent < turn_slack) {
      if (entry->deadline <= worker.started) {
        continue;
      }
      entry->deadline += std::max<Clock::duration>(burst_interval - entry->task.period, {});
    }
    const bool pardoned = entry->since_overrun == turns_to_forgive || !has_light_neighbour(*entry);
    if (worker.shared || !entry->heavy || (worker.lowered && pardoned)) {
      enqueue(entry);
      return;
    }
    for (TimePoint now = now_(); !entry->ending && now < entry->deadline; now = now_()) {
      entry->end_asked.wait_for(lock, entry->deadline - now);
    }
  }
  retire(*entry, lock);
}

bool TickScheduler::take_turn(Worker& worker, Entry& entry, Lock& lock) {
  if (worker.shared) {
    const bool small = tasks_ > 1 && entry.last_turn < worth_the_job_pool;
    worker.help.store(small ? JobHelp::none : JobHelp::usual, std::memory_order_relaxed);
  }
  const TimePoint started = now_();
  worker.running = &entry;
  worker.started = started;
  lock.unlock();
  const std::optional<TimePoint> next = entry.task.turn();
  const bool unwatched = next && entry.task.unwatched();
  const Clock::duration took = now_() - started;
  lock.lock();
  worker.running = nullptr;
  if (!next || entry.ending) {
    return false;
  }
  entry.deadline = *next;
  entry.in_bursts = unwatched && tasks_ >= crowd;
  lower_if_overrunning(worker, entry, took);
  judge(entry, took);
  return true;
}

// One long turn proves nothing, because the thread may just have had to wait for a processor.
void TickScheduler::judge(Entry& entry, Clock::duration took) {
  const bool is_long = took > std::min<Clock::duration>(long_turn, entry.task.period / 4);
  const bool overruns = took > entry.task.period;
  const bool heavy = entry.since_long_turn < turns_to_forgive && (is_long || entry.heavy);
  heavy_tasks_ = heavy_tasks_ + (heavy ? 1U : 0U) - (entry.heavy ? 1U : 0U);
  entry.heavy = heavy;
  entry.last_turn = took;
  entry.since_long_turn = is_long ? 0 : std::min(entry.since_long_turn + 1, turns_to_forgive);
  entry.since_overrun = overruns ? 0 : std::min(entry.since_overrun + 1, turns_to_forgive);
  entry.overran = overruns ? entry.overran + took : Clock::duration{};
}

bool TickScheduler::has_light_neighbour(const Entry& entry) const {
  return tasks_ - heavy_tasks_ > (entry.heavy ? 0U : 1U);
}

void TickScheduler::lower_if_overrunning(Worker& worker, const Entry& entry,
                                         Clock::duration took) const {
  if (worker.shared || worker.lowered || took <= entry.task.period ||
      entry.overran + took <= overrun_allowance || !has_light_neighbour(entry)) {
    return;
  }
  // On Linux this is of the one thread. If it fails, the world still has a thread to itself.
  std::ignore =
      setpriority(PRIO_PROCESS, worker.id, getpriority(PRIO_PROCESS, worker.id) + lowered_by);
  worker.lowered = true;
  worker.help = JobHelp::background;
}

void TickScheduler::watch() {
  pthread_setname_np(pthread_self(), "orrery-watch");
  Lock lock(mutex_);
  while (!stopping_) {
    const Clock::duration rest = look_at_workers();
    try {
      while (shared_workers_ < threads_) {
        hire();
      }
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): it is tried again.
    }
    // Joining waits for a thread that may have a low priority, so the others must go on meanwhile.
    if (const auto gone = std::ranges::find(workers_, true, &Worker::gone);
        gone != workers_.end()) {
      lock.unlock();
      gone->thread.join();
      lock.lock();
      workers_.erase(gone);
    } else if (tasks_ > 1 || shared_workers_ < threads_) {
      watcher_needed_.wait_for(lock, rest);
    } else {
      watcher_needed_.wait(lock);
    }
  }
}

Clock::duration TickScheduler::look_at_workers() {
  const TimePoint now = now_();
  Clock::duration rest = patience;
  for (Worker& worker : workers_) {
    if (worker.running == nullptr || tasks_ < 2) {
      continue;
    }
    const Clock::duration took = now - worker.started;
    if (worker.shared && took >= patience) {
      release(worker);
    } else if (worker.shared) {
      rest = std::min(rest, patience - took);
    }
    lower_if_overrunning(worker, *worker.running, took);
  }
  return rest;
}

}  // namespace orrery::server
