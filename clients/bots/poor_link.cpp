#include "poor_link.hpp"

#include <algorithm>
#include <stdexcept>
#include <vector>

namespace orrery::bots {

using Timer = asio::steady_timer;

void DelayLine::push(std::chrono::duration<double> delay, client::Link::Step step) {
  steps_.emplace_back(Timer::clock_type::now() + std::chrono::ceil<Timer::duration>(delay),
                      std::move(step));
  arm();
}

void DelayLine::arm() {
  if (armed_ || steps_.empty()) {
    return;
  }
  armed_ = true;
  timer_.expires_at(steps_.front().first);
  timer_.async_wait([this](std::error_code /*never cancelled*/) {
    const Timer::time_point now = Timer::clock_type::now();
    while (!steps_.empty() && steps_.front().first <= now) {
      const client::Link::Step step = std::move(steps_.front().second);
      steps_.pop_front();
      step();
    }
    armed_ = false;
    arm();
  });
}

PoorLink::PoorLink(asio::io_context& io, Seconds latency, Seconds jitter, std::uint32_t seed,
                   MistakeHandler on_mistake)
    : latency_(latency),
      jitter_(jitter),
      random_(seed),
      on_mistake_(std::move(on_mistake)),
      outward_(io),
      inward_(io),
      pause_(io),
      packets_out_(io),
      packets_in_(io) {}

void PoorLink::send(protocol::Bytes bytes, Deliver deliver) {
  if (instant()) {
    deliver(bytes);
  } else {
    outward_.push(one_way(),
                  [copy = std::vector(bytes.begin(), bytes.end()), deliver] { deliver(copy); });
  }
}

void PoorLink::receive(protocol::Bytes bytes, Deliver deliver, Step read_on) {
  if (rate_ && !bytes.empty()) {
    const auto slice =
        static_cast<std::size_t>(std::clamp(*rate_ / 20, 1.0, static_cast<double>(bytes.size())));
    pause_.push(Seconds(static_cast<double>(slice) / *rate_), [=, this] {
      pass_in(bytes.first(slice), deliver);
      if (slice < bytes.size()) {
        receive(bytes.subspan(slice), deliver, read_on);
      } else {
        read_on();
      }
    });
    return;
  }
  pass_in(bytes, deliver);
  constexpr std::size_t most_on_the_way = std::size_t{8} << 20;
  if (inward_bytes_ > most_on_the_way) {
    inward_.push({}, std::move(read_on));
  } else {
    read_on();
  }
}

void PoorLink::pass_packet(Way way, protocol::Bytes packet, Deliver deliver) {
  if (instant()) {
    deliver(packet);
    return;
  }
  DelayLine& line = way == Way::out ? packets_out_ : packets_in_;
  line.push(one_way(),
            [copy = std::vector(packet.begin(), packet.end()), deliver] { deliver(copy); });
}

void PoorLink::clear() {
  packets_out_.clear();
  packets_in_.clear();
  outward_.clear();
  inward_.clear();
  pause_.clear();
  inward_bytes_ = 0;
}

PoorLink::Seconds PoorLink::one_way() {
  return (latency_ + std::uniform_real_distribution()(random_) * jitter_) / 2;
}

void PoorLink::pass_in(protocol::Bytes bytes, const Deliver& deliver) {
  if (instant()) {
    hand_over(bytes, deliver);
    return;
  }
  inward_bytes_ += bytes.size();
  inward_.push(one_way(), [this, copy = std::vector(bytes.begin(), bytes.end()), deliver] {
    inward_bytes_ -= copy.size();
    hand_over(copy, deliver);
  });
}

void PoorLink::hand_over(protocol::Bytes bytes, const Deliver& deliver) const {
  try {
    deliver(bytes);
  } catch (const std::invalid_argument& mistake) {
    on_mistake_(mistake.what());
  }
}

}  // namespace orrery::bots
