#include "base/blocking_pool.hpp"

#include <algorithm>
#include <system_error>
#include <utility>

#include <pthread.h>

namespace orrery::server {

BlockingPool::Job::~Job() {
  std::unique_lock lock(pool_->mutex_);
  if (due_ && !running_) {
    pool_->queue_.erase(place_);
  }
  cancelled_ = true;
  returned_.wait(lock, [this] { return !running_; });
}

void BlockingPool::Job::run_at(TimePoint time) {
  const std::scoped_lock lock(pool_->mutex_);
  if (due_ && *due_ <= time) {
    return;
  }
  if (due_ && !running_) {
    pool_->queue_.erase(place_);
  }
  due_ = time;
  if (!running_) {
    pool_->enqueue(*this);
  }
}

// With one worker from the start, every job runs in the end even if no other can be started.
BlockingPool::BlockingPool(const Options& options) : options_(options) {
  try {
    const std::scoped_lock lock(mutex_);
    hire();
    dispatcher_ = std::thread([this] { dispatch(); });
  } catch (const std::system_error&) {
    stop();
    throw;
  }
}

BlockingPool::~BlockingPool() { stop(); }

void BlockingPool::stop() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  queue_changed_.notify_all();
  job_due_.notify_all();
  if (dispatcher_.joinable()) {
    dispatcher_.join();
  }
  for (Worker& worker : workers_) {
    worker.thread.join();
  }
}

void BlockingPool::enqueue(Job& job) {
  job.place_ = queue_.emplace(job.due_.value_or(TimePoint{}), &job);
  if (job.place_ == queue_.begin()) {
    queue_changed_.notify_one();
  }
}

void BlockingPool::hire() {
  std::list<Worker> hired(1);
  Worker& worker = hired.front();
  worker.thread = std::thread([this, &worker] { work(worker); });
  workers_.splice(workers_.end(), hired);
  ++idle_;
}

void BlockingPool::work(Worker& worker) {
  pthread_setname_np(pthread_self(), options_.name);
#ifdef SCHED_BATCH
  if (options_.yields) {
    const sched_param no_priority{};
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &no_priority);
  }
#endif
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    const TimePoint now = Clock::now();
    if (queue_.empty() || queue_.begin()->first > now) {
      if (idle_ > options_.threads) {
        break;
      }
      job_due_.wait(lock);
      continue;
    }
    Job& job = *queue_.extract(queue_.begin()).mapped();
    job.due_.reset();
    job.running_ = true;
    worker.busy_since = now;
    --idle_;
    queue_changed_.notify_one();
    lock.unlock();
    job.work_();
    lock.lock();
    ++idle_;
    worker.busy_since.reset();
    job.running_ = false;
    if (job.due_ && !job.cancelled_) {
      enqueue(job);
    }
    job.returned_.notify_all();
  }
  --idle_;
  worker.gone = true;
  queue_changed_.notify_one();
}

void BlockingPool::dispatch() {
  pthread_setname_np(pthread_self(), options_.name);
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    workers_.remove_if([](Worker& worker) {
      if (worker.gone) {
        worker.thread.join();
      }
      return worker.gone;
    });
    const TimePoint now = Clock::now();
    if (queue_.empty()) {
      queue_changed_.wait(lock);
    } else if (const TimePoint due = queue_.begin()->first; due > now) {
      queue_changed_.wait_until(lock, due);
    } else {
      find_worker(now);
      queue_changed_.wait_for(lock, options_.patience / 4);
    }
  }
}

void BlockingPool::find_worker(TimePoint now) {
  if (idle_ != 0) {
    job_due_.notify_one();
    return;
  }
  const auto moving = std::ranges::count_if(workers_, [&](const Worker& worker) {
    return now - worker.busy_since.value_or(now) < options_.patience;
  });
  if (std::cmp_less(moving, options_.threads) && workers_.size() < options_.most_threads) {
    try {
      hire();
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): it is tried again.
    }
  }
}

}  // namespace orrery::server
