#include "runtime/admin.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/admin_routes.hpp"
#include "runtime/host.hpp"

namespace orrery::server {

void Admin::serve() {
  const TimePoint started = Clock::now();
  do {
    const std::shared_ptr<AdminTask> task = host_->state().admin_queue.take();
    if (!task) {
      return;
    }
    if (task->request().path != "trace") {
      answered_.emplace_back(task, answer(task->request(), *host_, *this));
      continue;
    }
    try {
      tracing_.start(task, host_->state().welcome.tick_rate);
    } catch (const Refusal& refusal) {
      answered_.emplace_back(task, refusal.reply());
    }
  } while (!host_->stepping() && Clock::now() - started < time_per_turn);
}

bool Admin::reply(bool hold) {
  if (hold) {
    return tracing_.end_turn();
  }
  const bool any = tracing_.end_turn() || !answered_.empty();
  for (auto& [task, reply] : answered_) {
    task->finish(std::move(reply));
  }
  answered_.clear();
  return any;
}

void Admin::add_tick(Clock::duration took) {
  tick_times_.at(ticks_++ % ticks_kept) =
      std::round(std::chrono::duration<double, std::micro>(took).count()) / 1000;
}

std::vector<double> Admin::tick_times() const {
  std::vector<double> times;
  for (std::size_t tick = ticks_ - std::min(ticks_, ticks_kept); tick < ticks_; ++tick) {
    times.push_back(tick_times_.at(tick % ticks_kept));
  }
  return times;
}

}  // namespace orrery::server
