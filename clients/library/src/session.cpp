#include "session.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include <orrery/protocol/printable.hpp>

namespace orrery::client {

using protocol::ProtocolError;

Session::Session(const std::string& name, Options options)
    : Session(name, std::move(options), SessionEvents(), Decoding()) {}

Session::Session(std::string name, Options options, SessionEvents events, Decoding decoding)
    : name_(std::move(name)),
      options_(with_seat_checked(std::move(options))),
      predictor_(options_.predictor.empty()
                     ? nullptr
                     : std::make_unique<LoadedPredictor>(options_.predictor)),
      participant_(options_, predictor_.get()),
      events_(std::move(events)),
      decoding_(std::move(decoding)),
      budget_(std::make_unique<protocol::MemoryBudget>(options_.max_memory)) {
  if (route_.queueing()) {
    replica_ =
        std::make_unique<WritableReplica>(protocol::Schema(), options_.on_entity, budget_.get());
  }
  restart();
}

void Session::restart() {
  reader_ = protocol::FrameReader(std::min(protocol::max_server_payload, options_.max_memory));
  output_.clear();
  greeted_ = false;
  received_ = 0;
  views_serial_ = views_in_force_ = 0;
  snapshot_.reset();
  blocks_.clear();
  first_borrowed_ = 0;
  pings_.clear();
  participant_.disconnect();
  close_datagram_lane();
  route_.disconnect();
  const bool packed = options_.encoding == protocol::Encoding::packed;
  const std::uint64_t wanted =
      protocol::capability::packed | (decoding_.compact ? protocol::capability::compact : 0);
  send(protocol::encode(route_.completed(
      {.client = name_,
       .capabilities = protocol::capability::assets | protocol::capability::timing |
                       (options_.udp ? protocol::capability::datagrams : 0) |
                       (predictor_ ? protocol::capability::prediction : 0) | (packed ? wanted : 0),
       .views = options_.views,
       .token = options_.token})));
}

void Session::renew_token(std::string token) {
  if (token != options_.token) {
    options_.token = std::move(token);
    restart();
  }
}

std::chrono::milliseconds Session::retry_for() const {
  if (route_.trying_destination()) {
    // The route turns back before this is over.
    return 2 * Route::patience;
  }
  if (route_.queueing()) {
    return options_.retry_for.value_or(Route::time_to_queue);
  }
  const std::chrono::milliseconds usual =
      reloading_ ? std::max(participant_.grace(), time_to_reload) : participant_.grace();
  return participant_.leaving() ? std::chrono::milliseconds(0) : options_.retry_for.value_or(usual);
}

std::vector<std::byte> Session::take_output() {
  participant_.write(output_);
  if (greeted_) {
    downloads_.write(output_);
  }
  return std::exchange(output_, {});
}

void Session::receive(protocol::Bytes bytes, Clock::time_point now) {
  statistics_.bytes_received += bytes.size();
  received_ += bytes.size();
  while (!bytes.empty()) {
    if (!take_in_place(bytes, now) && reader_.read(bytes)) {
      std::visit([&](const auto& message) { handle(message, now); },
                 protocol::decode_server_message(reader_.payload()));
    }
  }
  keep_borrowed_blocks();
  fire_effects();
}

bool Session::take_in_place(protocol::Bytes& bytes, Clock::time_point now) {
  protocol::Bytes rest = bytes;
  const std::optional<protocol::Bytes> payload =
      snapshot_ ? reader_.read_in_place(rest) : std::nullopt;
  if (!payload || !protocol::is_compact_block(*payload)) {
    return false;
  }
  bytes = rest;
  if (decoding_.reader) {
    add_block(std::get<protocol::Block>(protocol::decode_server_message(*payload)),
              payload->size());
  }
  --blocks_to_come_;
  apply_if_whole(now);
  return true;
}

void Session::add_block(const protocol::Block& block, std::size_t bytes) {
  snapshot_bytes_ += bytes + (2 * sizeof block);
  budget_->require(snapshot_bytes_);
  blocks_.push_back(block);
}

std::vector<std::byte>& Session::next_payload() {
  if (payloads_used_ == payloads_.size()) {
    payloads_.emplace_back();
  }
  return payloads_[payloads_used_++];
}

void Session::keep_borrowed_blocks() {
  for (; first_borrowed_ < blocks_.size(); ++first_borrowed_) {
    protocol::Bytes& packed = blocks_[first_borrowed_].packed;
    std::vector<std::byte>& copy = next_payload();
    copy.assign(packed.begin(), packed.end());
    packed = copy;
    snapshot_bytes_ += copy.capacity() - copy.size();
  }
}

void Session::ping(Clock::time_point now) {
  constexpr std::size_t most_remembered = 32;
  if (pings_.size() == most_remembered) {
    pings_.erase(pings_.begin());
  }
  pings_.push_back(now);
  send(protocol::encode(protocol::Ping{++ping_token_, received_}));
}

void Session::set_views(std::vector<protocol::View> views) {
  send(protocol::encode(protocol::SetViews{views_serial_ + 1, route_.usable(views)}));
  options_.views = std::move(views);
  ++views_serial_;
}

double Session::server_tick(Clock::time_point now) const {
  const std::optional<double> seconds = clock_.seconds(now);
  return seconds && !paused() ? *seconds * welcome_.tick_rate
                              : static_cast<double>(replica_->tick());
}

std::uint64_t Session::input_tick(Clock::time_point now) const {
  const double on_its_way = std::chrono::duration<double>(statistics_.round_trip).count() / 2;
  // The clock is the server's word, and may be anything.
  const double arrival = server_tick(now) + (on_its_way * welcome_.tick_rate);
  return static_cast<std::uint64_t>(
             std::clamp(arrival + participant_.input_margin(), 0.0, 0x1p62)) +
         1;
}

std::size_t Session::pace_input(const InputSource& input_for, std::optional<double> seen,
                                Clock::time_point now) {
  participant_.require_player();
  if (seen && (!std::isfinite(*seen) || *seen < 0 || *seen > 0x1p53)) {
    throw std::invalid_argument("the seen tick must be from 0 to 2^53");
  }
  if (!participant_.admitted() || !arrival_clock_.started()) {
    return 0;
  }
  const double round_trip = std::chrono::duration<double>(statistics_.round_trip).count();
  input_clock_.advance(arrival_clock_,
                       (round_trip * arrival_clock_.rate()) + participant_.input_margin(), now);
  double whole = 0;
  const double fraction = std::modf(seen ? *seen : render_clock_.seen(arrival_clock_, now), &whole);
  std::size_t count = 0;
  for (auto tick = input_clock_.due(); tick; tick = input_clock_.due(), ++count) {
    participant_.send_input({*tick, input_for(*tick)}, static_cast<std::uint64_t>(whole), true,
                            static_cast<std::uint8_t>(fraction * 256));
    input_clock_.mark_sent(*tick);
  }
  return count;
}

double Session::render_tick(Clock::time_point now) {
  return arrival_clock_.started() ? render_clock_.draw(arrival_clock_, now)
                                  : static_cast<double>(replica_->tick());
}

void Session::reset_clocks() {
  clock_ = {};
  arrival_clock_ = ArrivalClock(welcome_.tick_rate, welcome_.ticks_per_snapshot);
  input_clock_ = {};
  render_clock_ = {};
}

void Session::set_clocks(const protocol::Snapshot& snapshot, Clock::time_point now) {
  if (is_overtaken(snapshot)) {
    input_clock_.report(arrival_clock_, snapshot.tightest_input, snapshot.tightest_lead);
    return;
  }
  const auto tick = static_cast<double>(snapshot.tick);
  // A recording can go back.
  if (tick < arrival_clock_.newest()) {
    reset_clocks();
  }
  // A server with no capability `timing` shows a pause only by repeating its tick.
  const bool stands =
      snapshot.paused || (arrival_clock_.started() && tick == arrival_clock_.newest());
  if (paused() && !stands) {
    // The pause has set the server's clock back. Until the next ping, this snapshot is a reading.
    clock_ = {};
    clock_.add(now - statistics_.round_trip, now,
               static_cast<std::uint64_t>(std::min(tick / arrival_clock_.rate() * 1e9, 0x1p63)));
  }
  arrival_clock_.add(snapshot.tick, stands, now);
  input_clock_.report(arrival_clock_, snapshot.tightest_input, snapshot.tightest_lead);
  render_clock_.add(arrival_clock_, snapshot.least_lag, now);
}

void Session::handle(const protocol::Welcome& welcome, Clock::time_point now) {
  if (greeted_) {
    throw ProtocolError("a second Welcome came");
  }
  if (!protocol::agree_version({welcome.version, welcome.version})) {
    throw ProtocolError("the server chose protocol version " + std::to_string(welcome.version) +
                            ", which this client does not speak",
                        protocol::Reason::wrong_version);
  }
  if (route_.queueing()) {
    throw ProtocolError("this server has no queues", protocol::Reason::refused);
  }
  if (!replica_) {
    replica_ = std::make_unique<WritableReplica>(welcome.schema, options_.on_entity, budget_.get());
  } else {
    statistics_.reconnections += welcomed_ ? 1 : 0;
    replica_->restart(welcome.schema);
  }
  if (route_.between_worlds()) {
    replica_->change_world();
  }
  welcomed_ = true;
  welcome_ = welcome;
  welcome_.schema = replica_->schema();
  reset_clocks();
  greeted_ = true;
  downloads_.greet(welcome_);
  start_predictor();
  send(protocol::encode(protocol::Ack{}));
  if (participant_.joins()) {
    send(protocol::encode(participant_.ask_to_join(welcome_, route_.has_ticket())));
  } else {
    arrive(0);
  }
  ping(now);
  events_.welcomed();
}

void Session::handle(const protocol::Snapshot& snapshot, Clock::time_point now) {
  if (!greeted_ || snapshot_) {
    throw ProtocolError("a Snapshot came out of turn");
  }
  snapshot_ = snapshot;
  blocks_to_come_ = snapshot.blocks;
  snapshot_bytes_ = payloads_used_ = 0;
  apply_if_whole(now);
}

void Session::handle(const protocol::Block& block, Clock::time_point now) {
  if (!snapshot_) {
    throw ProtocolError("a Block came outside a snapshot");
  }
  if (decoding_.reader) {
    keep_borrowed_blocks();
    add_block(block, reader_.payload().capacity());
    next_payload().swap(reader_.payload());
    ++first_borrowed_;
  }
  --blocks_to_come_;
  apply_if_whole(now);
}

void Session::handle(const protocol::Pong& pong, Clock::time_point now) {
  const std::uint64_t later_pings = ping_token_ - pong.token;
  if (later_pings >= pings_.size()) {
    return;
  }
  const auto unanswered = pings_.end() - static_cast<std::ptrdiff_t>(later_pings);
  const Clock::time_point sent_at = *std::prev(unanswered);
  pings_.erase(pings_.begin(), unanswered);
  clock_.add(sent_at, now, pong.clock);
  statistics_.round_trip = now - sent_at;
  events_.clock_read(sent_at, now, pong.clock);
}

void Session::handle(const protocol::Admitted& admitted, Clock::time_point /*now*/) {
  if (!greeted_ || ready()) {
    throw ProtocolError("an Admitted came out of turn");
  }
  if (route_.has_ticket()) {
    // It is a new player, which must not repeat what the old one did.
    participant_.forget_answered();
  }
  const std::uint64_t old_entity = participant_.entity();
  participant_.admit(admitted);
  arrive(old_entity);
  events_.admitted();
}

void Session::handle(const protocol::Answers& answers, Clock::time_point /*now*/) {
  for (protocol::Answer answer : answers.answers) {
    if (participant_.settle(answer) && options_.on_answer) {
      options_.on_answer(answer);
    }
  }
}

void Session::handle(const protocol::Event& event, Clock::time_point /*now*/) const {
  if (!predictor_ || !predictor_->has_fired(event)) {
    tell_of(event);
  }
}

void Session::handle(const protocol::Prediction& prediction, Clock::time_point /*now*/) {
  has_scenery_ = true;
  if (predictor_) {
    predictor_->receive(prediction);
  }
}

// A server that comes back as another version, as after a reload, must not end the game.
void Session::start_predictor() {
  if (!predictor_) {
    return;
  }
  predictor_->start(welcome_);
  predictor_->fetch_assets(downloads_, welcome_);
  if (const std::string problem = predictor_->problem();
      !problem.empty() && statistics_.reconnections == 0) {
    throw std::invalid_argument(problem);
  }
}

void Session::fire_effects() const {
  while (const auto effect = predictor_ ? predictor_->take_effect() : std::nullopt) {
    tell_of(*effect);
  }
}

void Session::tell_of(const protocol::Event& event) const {
  if (!options_.on_event) {
    return;
  }
  if (const auto named = protocol::to_struct(event.value, welcome_.structs)) {
    options_.on_event(event.tick, *named);
  }
}

void Session::handle(const protocol::AssetPiece& piece, Clock::time_point /*now*/) {
  if (!greeted_) {
    throw ProtocolError("an AssetPiece came out of turn");
  }
  downloads_.add(piece);
  if (predictor_) {
    predictor_->fetch_assets(downloads_, welcome_);
  }
}

void Session::handle(const protocol::Goodbye& goodbye, Clock::time_point now) {
  take_directions(goodbye, now);
  reloading_ = reloading_ || goodbye.reason == protocol::Reason::reloading;
  throw ProtocolError(protocol::printable(goodbye.detail), goodbye.reason);
}

void Session::apply_if_whole(Clock::time_point now) {
  if (blocks_to_come_ != 0 || !snapshot_) {
    return;
  }
  const protocol::Snapshot snapshot = std::move(*snapshot_);
  snapshot_.reset();
  if (decoding_.reader) {
    resync(replica_->apply(snapshot, blocks_, *decoding_.reader));
  } else {
    replica_->skip(snapshot);
  }
  views_in_force_ = snapshot.views_serial;
  participant_.note(snapshot);
  set_clocks(snapshot, now);
  if (snapshot.echo) {
    // These pile up if the server does not read.
    budget_->require(output_.size());
    send(protocol::encode(protocol::Ack{snapshot.tick}));
  }
  // Keyframes are far larger than the deltas that follow.
  constexpr std::size_t most_kept = std::size_t{1} << 20;
  payloads_.resize(snapshot_bytes_ > most_kept ? 0 : payloads_used_);
  blocks_.clear();
  first_borrowed_ = 0;
  ++statistics_.snapshots;
  reloading_ = false;
  events_.snapshot_applied(now);
  if (options_.on_snapshot) {
    options_.on_snapshot(*replica_);
  }
}

void Session::resync(const std::vector<std::uint64_t>& streams) {
  if (streams.empty()) {
    failed_keyframes_ = replica_->complete() ? 0 : failed_keyframes_;
    return;
  }
  ++statistics_.desyncs;
  const auto is_failed_keyframe = [&](const protocol::Block& block) {
    return !block.header.baseline && block.header.stream == streams.front();
  };
  if (std::ranges::any_of(blocks_, is_failed_keyframe) &&
      ++failed_keyframes_ == max_failed_keyframes) {
    throw ProtocolError("the server's keyframes keep failing their checksums");
  }
  send(protocol::encode(streams.size() <= protocol::max_resync_streams ? protocol::Resync{streams}
                                                                       : protocol::Resync{}));
}

void Session::send(const protocol::Frame& frame) {
  output_.insert(output_.end(), frame.begin(), frame.end());
}

}  // namespace orrery::client
