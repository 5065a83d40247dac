#include "runtime/admin.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/admin_routes.hpp"
#include "runtime/host.hpp"

namespace orrery::server {

Admin::Admin(Host& host) : host_(&host), bandwidth_(host.state()), drawings_(host.simulation()) {}

void Admin::serve() {
  const TimePoint started = Clock::now();
  do {
    const std::shared_ptr<AdminTask> task = host_->state().admin_queue.take();
    if (!task) {
      return;
    }
    if (const std::string& path = task->request().path;
        path != "trace" && path != "bandwidth" && path != "drawings" && path != "ground") {
      answered_.emplace_back(task, answer(task->request(), *host_));
      continue;
    }
    try {
      start_measuring(task);
    } catch (const Refusal& refusal) {
      answered_.emplace_back(task, refusal.reply());
    }
  } while (!host_->stepping() && Clock::now() - started < time_per_turn);
}

void Admin::start_measuring(const std::shared_ptr<AdminTask>& task) {
  if (task->request().method != "GET") {
    throw Refusal(405, "use GET");
  }
  if (task->request().path == "trace") {
    tracing_.start(task, host_->state().welcome.tick_rate);
  } else if (task->request().path == "drawings") {
    check_parameters(std::array<std::string_view, 2>{"systems", "near"},
                     task->request().parameters);
    drawings_.start(task);
  } else if (task->request().path == "ground") {
    check_parameters(std::array<std::string_view, 1>{"known"}, task->request().parameters);
    ground_.answer(*task, host_->simulation().world());
  } else {
    check_parameters({}, task->request().parameters);
    bandwidth_.start(task, Clock::now());
  }
}

bool Admin::reply(bool hold) {
  const bool traced = tracing_.end_turn();
  const bool drawn = drawings_.end_turn();
  const bool pictured = ground_.end_turn();
  const bool measured = bandwidth_.end_turn(Clock::now()) || traced || drawn || pictured;
  if (hold) {
    return measured;
  }
  const bool any = measured || !answered_.empty();
  for (auto& [task, reply] : answered_) {
    task->finish(std::move(reply));
  }
  answered_.clear();
  return any;
}

void Admin::abandon(const AdminReply& reply) {
  for (const auto& [task, unsent] : std::exchange(answered_, {})) {
    task->finish(reply);
  }
  while (const std::shared_ptr<AdminTask> task = host_->state().admin_queue.take()) {
    task->finish(reply);
  }
  tracing_.finish(reply);
  bandwidth_.finish(reply);
  drawings_.finish(reply);
}

std::optional<std::uint64_t> Admin::recent_edit() const {
  return last_edit_ && Clock::now() - last_edit_->second < edit_memory
             ? std::optional(last_edit_->first)
             : std::nullopt;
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
