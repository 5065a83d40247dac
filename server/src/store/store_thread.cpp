#include "store/store_thread.hpp"

#include <utility>

#include <pthread.h>

#include "base/input_error.hpp"
#include "base/log.hpp"

namespace orrery::server {

StoreThread::StoreThread(StoreAddress address, std::function<void(Database&, bool)> round, Log& log)
    : address_(std::move(address)), round_(std::move(round)), log_(&log) {}

StoreThread::~StoreThread() { stop(); }

void StoreThread::start_now() {
  try {
    database_ = open_store(address_, patience);
  } catch (const StoreError& error) {
    if (error.kind() == StoreError::Kind::unusable) {
      throw InputError("the store, " + address_.description() +
                       ", cannot be used: " + error.what());
    }
    lose(error);
  }
  const std::scoped_lock lock(mutex_);
  launch();
}

void StoreThread::start_on_demand() {
  const std::scoped_lock lock(mutex_);
  may_launch_ = true;
  if (expects_work_ || !tasks_.empty()) {
    launch();
  }
}

void StoreThread::expect_work() {
  const std::scoped_lock lock(mutex_);
  expects_work_ = true;
  if (may_launch_) {
    launch();
  }
}

void StoreThread::launch() {
  if (!in_use_.exchange(true)) {
    log_->info("the store is " + address_.description());
    thread_ = std::thread([this] { run(); });
  }
}

void StoreThread::stop() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_one();
  if (thread_.joinable()) {
    thread_.join();
  }
}

void StoreThread::stop_after(const std::function<void(Database&)>& last_work) {
  stop();
  try {
    if (database_) {
      last_work(*database_);
    }
  } catch (const StoreError& error) {
    lose(error);
  }
}

void StoreThread::add(Task task) {
  std::unique_lock lock(mutex_);
  if (stopping_ || !up_ || tasks_.size() >= max_waiting) {
    lock.unlock();
    task(nullptr);
    return;
  }
  tasks_.push_back(std::move(task));
  if (may_launch_) {
    launch();
  }
  changed_.notify_one();
}

void StoreThread::hurry() {
  const std::scoped_lock lock(mutex_);
  next_round_ = up_ ? TimePoint() : next_round_;
  changed_.notify_one();
}

void StoreThread::run() {
  pthread_setname_np(pthread_self(), "orrery-store");
  std::unique_lock lock(mutex_);
  // Work gets as long as the last round took, so that neither starves the other.
  TimePoint works_until;
  while (!stopping_ || !tasks_.empty()) {
    const TimePoint now = Clock::now();
    if (!stopping_ && now >= next_round_ && (tasks_.empty() || now >= works_until)) {
      next_round_ = now + round_interval;
      lock.unlock();
      do_round();
      lock.lock();
      works_until = Clock::now() + (Clock::now() - now);
    } else if (!tasks_.empty()) {
      Task task = std::move(tasks_.front());
      tasks_.pop_front();
      lock.unlock();
      task(database_.get());
      ++transactions_;
      lock.lock();
    } else {
      changed_.wait_until(lock, next_round_);
    }
  }
}

void StoreThread::do_round() {
  try {
    if (!database_) {
      database_ = open_store(address_, patience);
      fresh_ = true;
    }
    round_(*database_, std::exchange(fresh_, false));
    if (!up_.exchange(true)) {
      log_->info("the store is back");
    }
  } catch (const std::exception& error) {
    lose(error);
  }
}

void StoreThread::lose(const std::exception& error) {
  database_.reset();
  if (up_.exchange(false)) {
    log_->warn(std::string("the store is away, so writes wait and nobody can join: ") +
               error.what());
  }
}

}  // namespace orrery::server
