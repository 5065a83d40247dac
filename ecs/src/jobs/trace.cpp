#include <utility>

#include <orrery/ecs/detail/trace.hpp>

namespace orrery::detail {
namespace {

thread_local Trace::Activity innermost_activity;

}  // namespace

Trace::Activity Trace::current() { return innermost_activity; }

Trace::Scope::Scope(Activity activity)
    : outer_(std::exchange(innermost_activity, activity)),
      start_(activity.trace != nullptr ? Clock::now() : Clock::time_point{}) {}

Trace::Scope::~Scope() {
  const auto [trace, name] = std::exchange(innermost_activity, outer_);
  if (trace == nullptr) {
    return;
  }
  Span span{std::string(name), std::this_thread::get_id(), start_, Clock::now()};
  const std::scoped_lock lock(trace->mutex_);
  if (trace->spans_.size() < max_spans) {
    trace->spans_.push_back(std::move(span));
  }
}

std::vector<Trace::Span> Trace::take() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(spans_, {});
}

}  // namespace orrery::detail
