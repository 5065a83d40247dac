// Where the listener thread leaves admin requests for the tick thread. Neither waits for the other,
// and the queue is bounded.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "base/admin_request.hpp"

namespace orrery::server {

class AdminTask {
 public:
  explicit AdminTask(AdminRequest request, std::shared_ptr<void> token = nullptr)
      : request_(std::move(request)), token_(std::move(token)) {}

  // The listener thread.
  /// Null until there is one.
  [[nodiscard]] const AdminReply* reply() {
    if (stage_ != Stage::done) {
      return nullptr;
    }
    if (write_body_) {
      reply_.body = std::exchange(write_body_, nullptr)();
    }
    return &reply_;
  }
  /// True if it had not been started, and now never will be.
  bool withdraw() { return leave_queue(Stage::withdrawn); }

  // The tick thread.
  /// False if it was withdrawn.
  bool start() { return leave_queue(Stage::started); }
  [[nodiscard]] const AdminRequest& request() const { return request_; }
  void finish(AdminReply reply) {
    reply_ = std::move(reply);
    stage_ = Stage::done;
  }
  /// Leaves it to the listener thread to write a long answer.
  void finish_later(std::function<std::string()> write_body) {
    write_body_ = std::move(write_body);
    finish({});
  }

 private:
  enum class Stage : std::uint8_t { queued, withdrawn, started, done };

  bool leave_queue(Stage next) {
    Stage expected = Stage::queued;
    return stage_.compare_exchange_strong(expected, next);
  }

  AdminRequest request_;
  std::shared_ptr<void> token_;
  AdminReply reply_;
  std::function<std::string()> write_body_;
  std::atomic<Stage> stage_{Stage::queued};
};

class AdminQueue {
 public:
  static constexpr std::size_t max_waiting = 128;

  /// Null if too many are waiting.
  std::shared_ptr<AdminTask> submit(AdminRequest request) {
    auto task = std::make_shared<AdminTask>(std::move(request), token_);
    const std::scoped_lock lock(mutex_);
    return tasks_.size() < max_waiting ? tasks_.emplace_back(std::move(task)) : nullptr;
  }

  /// Starts the oldest that is still wanted, if there is one.
  std::shared_ptr<AdminTask> take() {
    const std::scoped_lock lock(mutex_);
    while (!tasks_.empty()) {
      std::shared_ptr<AdminTask> task = std::move(tasks_.front());
      tasks_.pop_front();
      if (task->start()) {
        return task;
      }
    }
    return nullptr;
  }

  /// Whether any of its tasks still exists, and so may have somebody waiting for its answer.
  [[nodiscard]] bool awaited() const { return token_.use_count() > 1; }

 private:
  /// Each task has a copy.
  std::shared_ptr<void> token_ = std::make_shared<char>();
  std::mutex mutex_;
  std::deque<std::shared_ptr<AdminTask>> tasks_;
};

}  // namespace orrery::server
