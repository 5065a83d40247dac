// The one thread that talks to the store. Others hand it work and get a future, so none of them
// waits. While the store is away, work fails at once.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <thread>

#include "base/clock.hpp"
#include "store/database.hpp"

namespace orrery::server {

class Log;

template <class T>
bool is_ready(const std::future<T>& future) {
  return future.valid() && future.wait_for(Clock::duration{}) == std::future_status::ready;
}

/// Any thread may use it. The log must outlive it.
class StoreThread {
 public:
  static constexpr std::size_t max_waiting = 16'384;
  /// How long one statement may take, before the store counts as away.
  static constexpr std::chrono::seconds patience{3};
  static constexpr std::chrono::milliseconds round_interval{100};

  /// `round` is called on the thread, at each interval and first after each new connection.
  StoreThread(StoreAddress address, std::function<void(Database&, bool first)> round, Log& log);
  StoreThread(const StoreThread&) = delete;
  StoreThread& operator=(const StoreThread&) = delete;
  ~StoreThread();

  /// Connects at once. Throws InputError if the store can never be used.
  void start_now();
  /// Connects once there is work, or some is expected. Work that is given before either start waits
  /// for it.
  void start_on_demand();
  void expect_work();
  /// Does the work that waits, and then this, with no round after it.
  void stop_after(const std::function<void(Database&)>& last_work);

  /// The work takes the Database, and runs in a transaction, perhaps more than once. The future has
  /// its result or a StoreError. Futures become ready in the order in which they were asked for.
  template <class Work>
  auto ask(Work work) {
    std::packaged_task<decltype(work(*database_))(Database*)> task(
        [this, work = std::move(work)](Database* database) {
          if (database == nullptr) {
            throw StoreError("the store is away");
          }
          try {
            return database->transact([&] { return work(*database); });
          } catch (const std::exception& error) {
            lose(error);
            throw StoreError(error.what());
          }
        });
    auto result = task.get_future();
    add(Task(std::move(task)));
    return result;
  }

  /// Brings the next round forward.
  void hurry();

  [[nodiscard]] bool in_use() const { return in_use_; }
  /// It is true until a first try has failed.
  [[nodiscard]] bool up() const { return up_; }
  [[nodiscard]] std::uint64_t transactions() const { return transactions_; }

 private:
  using Task = std::packaged_task<void(Database*)>;

  void add(Task task);
  void launch();
  void stop();
  void run();
  void do_round();
  void lose(const std::exception& error);

  StoreAddress address_;
  std::function<void(Database&, bool)> round_;
  Log* log_;
  std::atomic<bool> in_use_{false};
  std::atomic<bool> up_{true};
  std::atomic<std::uint64_t> transactions_{0};

  // Once the thread runs, only it uses these.
  /// Null while the store is away.
  std::unique_ptr<Database> database_;
  bool fresh_ = true;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Task> tasks_;
  TimePoint next_round_;
  bool may_launch_ = false;
  bool expects_work_ = false;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace orrery::server
