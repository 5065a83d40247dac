// A link with latency and jitter, which can also read slowly. Like TCP, it keeps bytes in order.
#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <optional>
#include <random>
#include <string>

#include <asio/steady_timer.hpp>

#include "link.hpp"

namespace orrery::bots {

/// Runs steps in order, each no sooner than its delay.
class DelayLine {
 public:
  explicit DelayLine(asio::io_context& io) : timer_(io) {}

  void push(std::chrono::duration<double> delay, client::Link::Step step);
  void clear() { steps_.clear(); }

 private:
  void arm();

  asio::steady_timer timer_;
  bool armed_ = false;
  std::deque<std::pair<asio::steady_timer::time_point, client::Link::Step>> steps_;
};

class PoorLink final : public client::Link {
 public:
  using Seconds = std::chrono::duration<double>;
  using MistakeHandler = std::function<void(const std::string&)>;

  /// Each way takes half the latency, and up to half the jitter more. `on_mistake` hears of a
  /// std::invalid_argument from the session, which would otherwise stop every bot on the thread.
  PoorLink(asio::io_context& io, Seconds latency, Seconds jitter, std::uint32_t seed,
           MistakeHandler on_mistake);

  void send(protocol::Bytes bytes, Deliver deliver) override;
  void receive(protocol::Bytes bytes, Deliver deliver, Step read_on) override;
  /// Packets are delayed as bytes are, but never throttled.
  void pass_packet(Way way, protocol::Bytes packet, Deliver deliver) override;

  void throttle(std::optional<double> bytes_per_second) { rate_ = bytes_per_second; }
  [[nodiscard]] bool throttled() const { return rate_.has_value(); }
  /// Forgets all that is on its way.
  void clear();

 private:
  [[nodiscard]] bool instant() const { return latency_ + jitter_ == Seconds::zero(); }
  Seconds one_way();
  void pass_in(protocol::Bytes bytes, const Deliver& deliver);
  void hand_over(protocol::Bytes bytes, const Deliver& deliver) const;

  Seconds latency_;
  Seconds jitter_;
  std::minstd_rand random_;
  MistakeHandler on_mistake_;
  std::optional<double> rate_;
  DelayLine outward_;
  DelayLine inward_;
  DelayLine pause_;
  DelayLine packets_out_;
  DelayLine packets_in_;
  std::size_t inward_bytes_ = 0;
};

}  // namespace orrery::bots
