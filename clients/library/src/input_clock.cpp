#include "input_clock.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace orrery::client {

void InputClock::advance(const ArrivalClock& arrival, double guess, Clock::time_point now) {
  constexpr double spare_ticks = 1;
  const double ahead =
      std::clamp(needed_.get().value_or(guess) + spare_ticks, 0.0, 2 * arrival.rate() + 2);
  const double local = arrival.local(now);
  const double elapsed = local - advanced_at_.value_or(local);
  const bool afresh = !advanced_at_ || elapsed > arrival.rate();
  advanced_at_ = local;

  const bool was_paused = std::exchange(was_paused_, arrival.paused());
  if (afresh || was_paused || arrival.paused()) {
    // A paused world's next tick will have run by the time that the client hears of the resume.
    time_ = std::max(time_, arrival.at(now) + ahead + (arrival.paused() ? 1 : 0));
    ahead_.reset();
  } else {
    ahead_ = time_ + elapsed - arrival.at(now);
    const double steered = arrival.steer(time_, elapsed, arrival.at(now) + ahead);
    time_ = std::max(time_, std::min(steered, arrival.limit() + ahead));
  }
  const auto newest = static_cast<std::uint64_t>(std::ceil(time_));
  if (afresh || newest >= next_ + max_burst) {
    next_ = std::max(next_, newest);
    ahead_.reset();
  }
}

std::optional<std::uint64_t> InputClock::due() const {
  return time_ > static_cast<double>(next_ - 1) ? std::optional(next_) : std::nullopt;
}

void InputClock::mark_sent(std::uint64_t tick) {
  if (tick != next_) {
    return;
  }
  ++next_;
  constexpr std::size_t most_remembered = 1024;
  if (sent_.size() == most_remembered) {
    sent_.pop_front();
  }
  if (ahead_) {
    sent_.push_back({tick, *ahead_});
  }
}

void InputClock::report(const ArrivalClock& arrival, std::uint64_t tick, std::int32_t lead) {
  for (; !sent_.empty() && sent_.front().tick <= tick; sent_.pop_front()) {
    if (sent_.front().tick == tick && !arrival.paused()) {
      needed_.add(arrival.newest(), sent_.front().ahead - lead, 5 * arrival.rate());
    }
  }
}

}  // namespace orrery::client
