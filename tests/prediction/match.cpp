#include "prediction/match.hpp"

#include <algorithm>

namespace orrery::test {

using namespace std::chrono_literals;

Match::Match(std::uint64_t seed, void (*module)(Module&), const std::string& predictor, bool udp)
    : packets(seed),
      random_(seed),
      application_(yard::application(module)),
      simulation_(
          server::find_scene("", application_.scenes), application_.modules,
          {.world = {.seed = secret_seed}, .threads = 1, .built_in_scenes = application_.scenes}),
      client_("test", {.join = protocol::Fields{{"name", "ann"}},
                       .on_snapshot =
                           [this, udp](const client::Replica& replica) {
                             if (udp) {
                               poses.record(replica);
                             }
                           },
                       .on_event =
                           [this](std::uint64_t /*tick*/, const protocol::Struct& event) {
                             events.emplace_back(world().time().tick, event);
                           },
                       .predictor = predictor,
                       .udp = udp}) {
  restart_server();
}

void Match::restart_server() {
  server_.reset();
  host_.reset();
  const server::ServeOptions options{
      .network = {}, .replication = {}, .play = {}, .token_verifier = {}};
  host_ = std::make_unique<server::Host>(simulation_, application_, options, log_);
  reconnect();
}

void Match::reconnect() {
  up_.clear();
  down_.clear();
  client_.restart();
  server_ = std::make_unique<server::Session>(host_->state(), now_);
  server_->offer_datagrams(packets.router, [] {});
}

void Match::run(std::chrono::milliseconds time) {
  for (const server::TimePoint end = now_ + time; now_ < end; now_ += 2ms) {
    packets.run(client_, now_);
    run_server();
    if (now_ >= frame_due_) {
      frame_due_ = std::max(frame_due_ + 16'600us, now_);
      run_frame();
    }
  }
}

void Match::settle() {
  const auto held = std::exchange(stick, yard::Stick{});
  run(3s + (8 * round_trip));
  stick = held;
}

const client::PredictedEntity& Match::drawn_player() const {
  const auto found = std::ranges::find(drawn, player().id(), &client::PredictedEntity::entity);
  return drawn.at(static_cast<std::size_t>(found - drawn.begin()));
}

std::vector<protocol::Struct> Match::input_for(std::uint64_t tick) const {
  Random heading = random_.fork(tick / 40);
  Random buttons = random_.fork(~tick);
  // Some are out of range, which the server and the predictor must cut alike.
  const yard::Stick own =
      stick.value_or(yard::Stick{heading.uniform(-1.2F, 1.2F), heading.uniform(-1.2F, 1.2F),
                                 buttons.chance(0.01F), buttons.chance(0.1F)});
  return {{"Stick", {{"x", own.x}, {"z", own.z}, {"jump", own.jump}, {"fire", own.fire}}}};
}

void Match::post(Way& way, Bytes bytes) {
  if (!bytes.empty()) {
    const auto most = static_cast<std::uint32_t>(jitter.count());
    const std::chrono::milliseconds extra(random_.below(most + 1));
    way.emplace_back(now_ + (round_trip / 2) + extra, std::move(bytes));
  }
}

std::optional<Match::Bytes> Match::take(Way& way) const {
  if (way.empty() || now_ < std::max(way.front().first, stalled_until_)) {
    return std::nullopt;
  }
  Bytes bytes = std::move(way.front().second);
  way.pop_front();
  return bytes;
}

void Match::run_server() {
  while (const auto bytes = take(up_)) {
    server_->receive(*bytes, now_);
  }
  if (now_ >= tick_due_) {
    tick_due_ += 16'667us;
    host_->tick();
    host_->state().collect();
    // The host reads the real clock, and a pong must have this one.
    host_->state().tick_zero_at =
        now_ - (static_cast<std::int64_t>(world().time().tick) * 16'667us);
  }
  server_->exchange_datagrams(now_);
  Bytes bytes;
  while (!server_->output(now_).empty()) {
    const protocol::Bytes next = server_->output(now_).front();
    bytes.insert(bytes.end(), next.begin(), next.end());
    server_->sent(next.size(), now_);
  }
  post(down_, std::move(bytes));
}

void Match::run_frame() {
  while (const auto bytes = take(down_)) {
    on_received(*bytes);
    client_.receive(*bytes, now_);
  }
  if (client_.ready()) {
    if (now_ >= ping_due_) {
      ping_due_ = now_ + 1s;
      client_.ping(now_);
    }
    client_.pace_input([this](std::uint64_t tick) { return input_for(tick); }, std::nullopt, now_);
    client_.fire_effects();
  }
  if (client_.predictor() != nullptr) {
    drawn = predictor().frame_at(now_);
  }
  on_frame();
  Bytes output = client_.take_output();
  on_sent(output);
  post(up_, std::move(output));
}

}  // namespace orrery::test
