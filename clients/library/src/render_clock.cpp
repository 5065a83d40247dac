#include "render_clock.hpp"

#include <algorithm>

namespace orrery::client {

void RenderClock::add(const ArrivalClock& arrival, std::uint64_t least_lag, Clock::time_point now) {
  const double freshest = std::max(freshest_, arrival.newest() - static_cast<double>(least_lag));
  if (arrival.paused()) {
    refreshed_at_.reset();
  } else if (freshest > freshest_) {
    // The snapshots that a stall has held up come together, and count as one delay.
    if (refreshed_at_ && arrival.local(now) - *refreshed_at_ > arrival.interval() / 2) {
      delay_.add(arrival.newest(), arrival.at(now) - freshest_, 5 * arrival.rate());
    }
    refreshed_at_ = arrival.local(now);
  }
  freshest_ = freshest;
}

double RenderClock::draw(const ArrivalClock& arrival, Clock::time_point now) {
  drawn_at_ = arrival.local(now);
  return advance(arrival, now);
}

double RenderClock::seen(const ArrivalClock& arrival, Clock::time_point now) {
  const bool is_drawing = drawn_at_ && arrival.local(now) - *drawn_at_ <= arrival.rate();
  return is_drawing ? tick_ : advance(arrival, now);
}

double RenderClock::advance(const ArrivalClock& arrival, Clock::time_point now) {
  constexpr double spare_ticks = 0.5;
  // The slowest tier comes at every 8th snapshot.
  const double longest = (8 * arrival.interval()) + (arrival.rate() / 2);
  const double delay = std::min(delay_.get().value_or(2 * arrival.interval()), longest);
  const double target = arrival.paused() ? freshest_ : arrival.at(now) - delay - spare_ticks;
  const double local = arrival.local(now);
  const double steered =
      advanced_at_ ? arrival.steer(tick_, local - *advanced_at_, target) : target;
  advanced_at_ = local;
  const double ceiling = std::clamp(target, freshest_, freshest_ + (arrival.rate() / 10));
  return tick_ = std::max(tick_, std::min(steered, ceiling));
}

}  // namespace orrery::client
