// One player of the yard, with its predictor, and a real server over a link with made-up delays.
#pragma once

#include <deque>
#include <functional>
#include <optional>

#include <orrery/client/interpolation.hpp>
#include <orrery/ecs/random.hpp>

#include "base/log.hpp"
#include "network/session.hpp"
#include "prediction/packet_link.hpp"
#include "prediction/yard_server.hpp"
#include "runtime/host.hpp"
#include "session.hpp"

namespace orrery::test {

class Match {
 public:
  using Bytes = std::vector<std::byte>;

  static constexpr std::uint64_t secret_seed = 0x5ec2e75eed5ec2e7;

  explicit Match(std::uint64_t seed, void (*module)(Module&) = yard::install,
                 const std::string& predictor = YARD_PREDICTOR, bool udp = false);

  void run(std::chrono::milliseconds time);
  /// Until the predictor has a state, and the input clock has found its lead.
  void settle();
  /// Nothing arrives over TCP, either way, for so long.
  void stall(std::chrono::milliseconds time) { stalled_until_ = now_ + time; }
  void reconnect();
  void restart_server();
  void set_paused(bool paused) { host_->set_paused(paused); }

  [[nodiscard]] World& world() { return simulation_.world(); }
  [[nodiscard]] server::ServerState& state() { return host_->state(); }
  [[nodiscard]] server::TimePoint now() const { return now_; }
  [[nodiscard]] Entity player() const {
    return std::bit_cast<Entity>(client_.participant().entity());
  }
  [[nodiscard]] client::Session& client() { return client_; }
  [[nodiscard]] client::Predictor& predictor() const { return *client_.predictor(); }
  /// In the last frame.
  [[nodiscard]] const client::PredictedEntity& drawn_player() const;

  std::chrono::milliseconds round_trip{150};
  /// Each way.
  std::chrono::milliseconds jitter{0};
  /// Without it, the player runs, jumps and fires at random.
  std::optional<yard::Stick> stick = yard::Stick{};

  // Only for a client that asks for datagrams.
  PacketLink packets;
  client::Interpolation poses;

  std::vector<client::PredictedEntity> drawn;
  /// Each with the tick that the server had reached when the client was told.
  std::vector<std::pair<std::uint64_t, protocol::Struct>> events;
  std::function<void()> on_frame = [] {};
  std::function<void(const Bytes&)> on_received = [](const Bytes&) {};
  std::function<void(const Bytes&)> on_sent = [](const Bytes&) {};

 private:
  /// One direction of the link, which keeps its bytes in order.
  using Way = std::deque<std::pair<server::TimePoint, Bytes>>;

  [[nodiscard]] std::vector<protocol::Struct> input_for(std::uint64_t tick) const;
  void post(Way& way, Bytes bytes);
  std::optional<Bytes> take(Way& way) const;
  void run_server();
  void run_frame();

  Random random_;
  Application application_;
  server::Simulation simulation_;
  server::Log log_;
  std::unique_ptr<server::Host> host_;
  std::unique_ptr<server::Session> server_;
  client::Session client_;

  Way up_;
  Way down_;
  server::TimePoint now_;
  server::TimePoint stalled_until_;
  server::TimePoint tick_due_;
  server::TimePoint frame_due_;
  server::TimePoint ping_due_;
};

}  // namespace orrery::test
