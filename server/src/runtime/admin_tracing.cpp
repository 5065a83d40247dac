#include "runtime/admin_tracing.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include <fmt/format.h>

#include <orrery/protocol/json.hpp>

namespace orrery::server {
namespace {

std::string chrome_trace(const std::vector<detail::Trace::Span>& spans,
                         const std::set<std::thread::id>& tick_threads) {
  using Microseconds = std::chrono::duration<double, std::micro>;
  std::vector<std::thread::id> threads{std::this_thread::get_id()};
  const auto earliest = std::ranges::min_element(spans, {}, &detail::Trace::Span::start);
  std::string text = R"({"traceEvents": [)";
  for (const detail::Trace::Span& span : spans) {
    const auto thread = tick_threads.contains(span.thread)
                            ? 0
                            : std::ranges::find(threads, span.thread) - threads.begin();
    if (thread == std::ssize(threads)) {
      threads.push_back(span.thread);
    }
    fmt::format_to(
        std::back_inserter(text),
        R"({{"name": {}, "ph": "X", "pid": 1, "tid": {}, "ts": {:.3f}, "dur": {:.3f}}},)",
        protocol::json_string(span.name), thread + 1,
        Microseconds(span.start - earliest->start).count(),
        Microseconds(span.end - span.start).count());
  }
  for (std::size_t thread = 0; thread < threads.size(); ++thread) {
    fmt::format_to(
        std::back_inserter(text),
        R"({{"name": "thread_name", "ph": "M", "pid": 1, "tid": {}, "args": {{"name": "{}"}}}},)",
        thread + 1, thread == 0 ? "tick" : fmt::format("worker {}", thread));
  }
  text.back() = ']';
  return text + "}";
}

}  // namespace

void Tracing::start(std::shared_ptr<AdminTask> task, unsigned tick_rate) {
  const AdminRequest& request = task->request();
  if (task_) {
    throw Refusal(409, "another trace is being taken");
  }
  // It must be over well before the exchange is.
  const std::uint64_t most = std::min(max_ticks, std::uint64_t{30} * tick_rate);
  const auto ticks = request.parameters.find("ticks");
  turns_left_ =
      ticks != request.parameters.end() ? whole_number(ticks->second, "ticks", 1, most) : 6;
  task_ = std::move(task);
}

bool Tracing::end_turn() {
  if (!task_) {
    return false;
  }
  tick_threads_.insert(std::this_thread::get_id());
  if (--turns_left_ != 0) {
    return false;
  }
  finish({200, chrome_trace(trace_.take(), std::exchange(tick_threads_, {}))});
  return true;
}

void Tracing::finish(AdminReply reply) {
  if (task_) {
    std::exchange(task_, nullptr)->finish(std::move(reply));
  }
}

}  // namespace orrery::server
