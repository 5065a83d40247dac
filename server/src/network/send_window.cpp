#include "network/send_window.hpp"

#include <algorithm>

namespace orrery::server {

std::size_t SendWindow::budget(TimePoint now) const {
  const std::size_t room = size_ - std::min<std::uint64_t>(size_, sent_ - confirmed_);
  if (echoes_.empty()) {
    return std::max(room, min_size);
  }
  // A link that has just slowed must not be given the rest of a window that was sized before.
  const bool overdue = now - echoes_.front().asked_at >
                       base_delay_.value_or(std::chrono::seconds(1)) + (2 * target_delay);
  return overdue ? 0 : room;
}

std::size_t SendWindow::spare(TimePoint now) const {
  const std::size_t share = size_ - (size_ / 4);
  return std::min(budget(now), share - std::min<std::uint64_t>(share, sent_ - confirmed_));
}

bool SendWindow::wants_echo(std::size_t bytes, TimePoint now) const {
  return sent_ + bytes - sent_at_last_ask_ >= size_ / 4 || now - last_asked_at_ >= echo_interval;
}

void SendWindow::sent(std::size_t bytes, std::optional<std::uint64_t> echo, TimePoint now) {
  sent_ += bytes;
  if (echo) {
    echoes_.push_back({*echo, now, sent_, sent_ - confirmed_});
    sent_at_last_ask_ = sent_;
    last_asked_at_ = now;
  }
}

bool SendWindow::echoed(std::uint64_t tick, TimePoint now) {
  std::optional<Echo> echo;
  for (; !echoes_.empty() && echoes_.front().tick <= tick; echoes_.pop_front()) {
    echo = echoes_.front();
  }
  if (!echo) {
    return false;
  }
  confirmed_ = echo->sent;
  const Clock::duration delay = now - echo->asked_at;
  last_delay_ = delay;
  // Little was on the link, so this is its own delay, even if that has grown.
  const bool was_empty = echo->in_flight <= 2 * min_size;
  base_delay_ = was_empty ? delay : std::min(delay, base_delay_.value_or(delay));
  base_delay_ = std::min<Clock::duration>(*base_delay_, max_round_trip);

  using Seconds = std::chrono::duration<double>;
  constexpr double most_growth = 8;
  const double allowed = Seconds(*base_delay_ + target_delay).count();
  double factor = allowed / std::max(Seconds(delay).count(), allowed / most_growth);
  // On a long link the target is a small part of the delay, and the window would grow too slowly.
  factor = delay - *base_delay_ < target_delay / 2 ? std::max(factor, 2.0) : factor;
  const auto fitting = static_cast<std::size_t>(static_cast<double>(echo->in_flight) * factor);
  size_ = std::clamp(factor < 1 ? fitting : std::max(size_, fitting), min_size, max_size);
  return true;
}

}  // namespace orrery::server
