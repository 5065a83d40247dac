#include "network/session.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "network/datagram_router.hpp"
#include "network/datagram_session.hpp"

namespace orrery::server {

using protocol::ProtocolError;
using protocol::Reason;

namespace {

const protocol::Goodbye back_soon{protocol::Reason::reloading, "the server is reloading"};

const TokenVerifier no_tokens;

std::string in_words(std::chrono::duration<double> time) {
  return fmt::format("{} s", time.count());
}

}  // namespace

Session::Session(Finder find, OnAccepted on_accepted, const TokenVerifier& verifier,
                 const Limits& limits, TimePoint now, std::string address, std::string peer)
    : find_(std::move(find)),
      on_accepted_(std::move(on_accepted)),
      verifier_(&verifier),
      limits_(limits),
      address_(std::move(address)),
      peer_(std::move(peer)),
      opened_at_(now) {}

Session::Session(ServerState& state, TimePoint now, const TokenVerifier* verifier)
    : Session(
          [&state](const std::string& /*name*/) {
            return std::shared_ptr<ServerState>(std::shared_ptr<void>(), &state);
          },
          nullptr, verifier != nullptr ? *verifier : no_tokens, {}, now) {}

Session::~Session() {
  if (state_) {
    state_->feed.release(batch_.bytes);
  }
}

void Session::receive(protocol::Bytes bytes, TimePoint now) {
  try {
    while (!bytes.empty() && !ending()) {
      if (accepted_) {
        accepted_->unread.insert(accepted_->unread.end(), bytes.begin(), bytes.end());
        return;
      }
      if (!reader_.inside_frame()) {
        frame_started_at_ = now;
      }
      if (reader_.read(bytes)) {
        handle(protocol::decode_client_message(reader_.payload()), now);
      }
    }
  } catch (const ProtocolError& error) {
    refuse(error.reason(), error.what(), now);
  }
}

void Session::receive_end(TimePoint now) {
  if (reader_.inside_frame()) {
    refuse(Reason::truncated, "the connection ended inside a frame", now);
  }
  close({Reason::other, "the client closed the connection"}, now);
}

void Session::handle(protocol::ClientMessage message, TimePoint now) {
  if (queue_place_) {
    return;
  }
  const auto* hello = std::get_if<protocol::Hello>(&message);
  if (builder_.has_value() == (hello != nullptr)) {
    throw ProtocolError(builder_ ? "a second Hello was sent" : "the first message must be Hello");
  }
  if (!builder_) {
    accept(*hello);
    if (accepted_) {
      on_accepted_ ? on_accepted_(*this, accepted_->world) : enter(0, now);
    }
  } else if (const auto* ack = std::get_if<protocol::Ack>(&message)) {
    take_echo(ack->tick, now);
  } else if (const auto* ping = std::get_if<protocol::Ping>(&message)) {
    ping_ = ping->token;
    if (const std::uint64_t read = std::min(ping->received, bytes_to_read_); read > bytes_read_) {
      bytes_read_ = read;
      last_progress_at_ = now;
    }
  } else if (auto* views = std::get_if<protocol::SetViews>(&message)) {
    next_views_ = std::move(*views);
    change_views(now);
  } else if (const auto* resync = std::get_if<protocol::Resync>(&message)) {
    ++state_->resyncs;
    builder_->resync(resync->streams);
  } else if (auto* fetch = std::get_if<protocol::FetchAsset>(&message)) {
    assets_.take(std::move(*fetch));
  } else if (player_connection_) {
    play(std::move(message), *player_connection_, now);
  }
}

void Session::take_echo(std::uint64_t tick, TimePoint now) {
  if (window_.echoed(tick, now)) {
    last_progress_at_ = now;
    if (const auto round_trip = window_.round_trip(); round_trip && player_connection_) {
      player_connection_->note_round_trip(*round_trip, now);
    }
  }
}

void Session::change_views(TimePoint now) {
  if (builder_ && next_views_ && now >= next_views_at_) {
    builder_->set_views(next_views_->serial,
                        resolve_views(next_views_->views, state_->welcome.schema));
    next_views_.reset();
    // A client that has been quiet may change them twice in a row.
    const Clock::duration interval = duration_of(1 / limits_.view_rate);
    next_views_at_ = std::max(next_views_at_ + interval, now);
  }
}

void Session::play(protocol::ClientMessage message, PlayerConnection& connection, TimePoint now) {
  if (auto* input = std::get_if<protocol::Input>(&message)) {
    if (!datagrams_ || datagrams_->is_first_copy(*input)) {
      connection.take(std::move(*input), {state_->next_input_tick, state_->paused, now});
    }
  } else if (auto* commands = std::get_if<protocol::Commands>(&message)) {
    connection.take(std::move(*commands));
  } else if (auto* join = std::get_if<protocol::Join>(&message)) {
    connection.take(std::move(*join));
  } else if (std::holds_alternative<protocol::Leave>(message)) {
    connection.take(protocol::Leave{});
  }
}

std::span<const protocol::Bytes> Session::output(TimePoint now) {
  if (first_unsent_ == unsent_.size()) {
    refill(now);
  }
  return std::span(unsent_).subspan(first_unsent_);
}

template <class Message>
void Session::queue_in(protocol::Frame& kept, const Message& message) {
  kept.clear();
  protocol::append(message, kept);
  bytes_queued_ += kept.size();
  unsent_.emplace_back(kept);
}

void Session::refill(TimePoint now) {
  unsent_.clear();
  first_unsent_ = 0;
  own_frames_.clear();
  if (queue_place_) {
    wait_in_queue(now);
  }
  if (!state_) {
    return;
  }
  // Read first, so that all that the world posted before it is taken in.
  const bool world_closed = state_->closed;
  if (world_closed) {
    state_->collect(thread_);
  }
  change_views(now);
  state_->feed.release(batch_.bytes);
  batch_.clear();
  mailbox_.clear();
  if (!awaits_client()) {
    last_progress_at_ = now;
  }
  if (const auto token = std::exchange(ping_, std::nullopt); token && builder_) {
    const std::chrono::nanoseconds clock = now - state_->tick_zero_at.load();
    queue_in(pong_, protocol::Pong{*token, static_cast<std::uint64_t>(clock.count())});
  }
  // Its pings are not being read, so it would take the silence for a dead link.
  if (player_connection_ && player_connection_->backed_up() && now >= next_heartbeat_at_) {
    next_heartbeat_at_ = now + std::chrono::seconds(1);
    queue(protocol::encode(protocol::Answers{}));
  }
  const std::uint64_t before_snapshot = bytes_queued_;
  queue_snapshot(now);
  const std::size_t snapshot_bytes = bytes_queued_ - before_snapshot;
  if (player_connection_) {
    queue_mailbox(player_connection_->mailbox(), now);
  }
  if (assets_.has_work() && !world_closed && !parting_ && !ending()) {
    // Snapshots can fill a link by themselves, so each earns the assets a little of it.
    queue_asset_piece(
        snapshot_bytes != 0 ? std::max(snapshot_bytes / 4, AssetSender::min_piece_bytes) : 0, now);
  }
  if (player_connection_ && player_connection_->is_service()) {
    reader_.set_limit(protocol::max_service_payload);
  }
  if (world_closed && unsent_.empty()) {
    const protocol::Goodbye& for_good =
        state_->match.ending ? state_->match.farewell : world_has_ended;
    close(state_->reloading ? back_soon : for_good, now);
  }
}

void Session::queue_mailbox(Mailbox& mailbox, TimePoint now) {
  mailbox_.swap(mailbox.frames);
  mailbox.bytes = 0;
  for (const auto& frames : mailbox_) {
    unsent_.emplace_back(*frames);
    window_.sent(frames->size(), std::nullopt, now);
    bytes_to_read_ = bytes_queued_ += frames->size();
  }
  parting_ = mailbox.goodbye.has_value();
  if (unsent_.empty() && mailbox.goodbye) {
    const protocol::Goodbye goodbye = *mailbox.goodbye;
    goodbye.reason == Reason::not_reading ? refuse(goodbye.reason, goodbye.detail, now)
                                          : close(goodbye, now);
  }
}

void Session::queue_snapshot(TimePoint now) {
  if (!builder_ || !player_connection_ || !meter_ || parting_ || !builder_->has_news()) {
    return;
  }
  const std::size_t budget = std::min(window_.budget(now), state_->feed.room());
  if (budget == 0) {
    builder_->wait();
    return;
  }
  protocol::Snapshot snapshot = builder_->take(budget, batch_);
  if (builder_->wants_too_much()) {
    batch_.clear();
    refuse(Reason::too_large,
           "one cell in view holds more than a frame can: ask for the packed encoding, fewer "
           "components or another place",
           now);
    return;
  }
  state_->feed.hold(batch_.bytes);
  state_->traffic.add(thread_, batch_.blocks, state_->welcome.schema);
  meter_->set_horizon(snapshot.tick - snapshot.lag);
  snapshot.input_lead = player_connection_->input_lead();
  if (timing_) {
    snapshot.paused = state_->paused;
    player_connection_->report_tightest_input(snapshot);
  }
  player_connection_->note_snapshot();
  snapshot.durable_tick = state_->durable_tick;
  snapshot.echo = window_.wants_echo(batch_.bytes, now);
  queue_in(snapshot_, snapshot);
  window_.sent(unsent_.back().size() + batch_.bytes,
               snapshot.echo ? std::optional(snapshot.tick) : std::nullopt, now);
  first_block_ = unsent_.size();
  unsent_.insert(unsent_.end(), batch_.blocks.begin(), batch_.blocks.end());
  bytes_to_read_ = bytes_queued_ += batch_.bytes;
}

void Session::queue_asset_piece(std::size_t earned, TimePoint now) {
  const std::size_t room = std::max(window_.spare(now), earned);
  if (room < AssetSender::min_piece_bytes) {
    return;
  }
  queue(protocol::encode(assets_.next(room)));
  window_.sent(unsent_.back().size(), std::nullopt, now);
  bytes_to_read_ = bytes_queued_;
}

void Session::queue(protocol::Frame frame) {
  bytes_queued_ += frame.size();
  unsent_.emplace_back(own_frames_.emplace_back(std::move(frame)));
}

// Small blocks lie among those of a whole snapshot, which a slow client must not keep in memory.
void Session::stop_borrowing() {
  if (batch_.owners.empty()) {
    return;
  }
  const auto each_small_block = [this](auto visit) {
    const std::size_t end = std::min(unsent_.size(), first_block_ + batch_.blocks.size());
    for (std::size_t index = std::max(first_block_, first_unsent_); index < end; ++index) {
      if (batch_.blocks[index - first_block_].size() < EncodedBlock::large_bytes) {
        visit(unsent_[index]);
      }
    }
  };
  std::size_t size = 0;
  each_small_block([&](protocol::Bytes bytes) { size += bytes.size(); });
  protocol::Frame copy;
  copy.reserve(size);
  each_small_block([&](protocol::Bytes& bytes) {
    bytes = {std::to_address(copy.insert(copy.end(), bytes.begin(), bytes.end())), bytes.size()};
  });
  own_frames_.push_back(std::move(copy));
  batch_.owners.clear();
}

bool Session::awaits_client() const {
  return first_unsent_ != unsent_.size() || window_.awaits_echo();
}

void Session::sent(std::size_t bytes, TimePoint now) {
  if (player_connection_ && player_connection_->busy()) {
    last_progress_at_ = now;
  }
  if (state_) {
    state_->bytes_sent.fetch_add(bytes, std::memory_order_relaxed);
  }
  if (meter_) {
    meter_->add_sent(bytes);
  }
  while (bytes != 0) {
    protocol::Bytes& frame = unsent_[first_unsent_];
    const std::size_t part = std::min(bytes, frame.size());
    frame = frame.subspan(part);
    bytes -= part;
    first_unsent_ += frame.empty() ? 1U : 0U;
  }
}

bool Session::check_deadlines(TimePoint now) {
  stop_borrowing();
  if (closed_at_) {
    return now - *closed_at_ < linger;
  }
  if (meter_) {
    meter_->report(window_.round_trip(), state_->reader(thread_).progress().tick, now);
  }
  // While nothing is read, the client cannot finish a frame, and its echoes wait behind its
  // commands.
  if (player_connection_ && player_connection_->busy()) {
    frame_started_at_ = now;
    last_progress_at_ = first_unsent_ == unsent_.size() ? now : last_progress_at_;
  }
  const Clock::duration read_timeout = duration_of(limits_.handshake_seconds);
  if (!builder_ && !queue_place_ && now - opened_at_ >= read_timeout) {
    refuse(reader_.inside_frame() ? Reason::truncated : Reason::timed_out,
           "no complete Hello came within " + in_words(read_timeout), now);
  } else if (reader_.inside_frame() && now - frame_started_at_ >= read_timeout) {
    refuse(Reason::truncated, "a frame was still incomplete after " + in_words(read_timeout), now);
  } else if (awaits_client() && now - last_progress_at_ >= write_timeout) {
    refuse(Reason::not_reading, "the client gave no sign of reading for " + in_words(write_timeout),
           now);
  }
  return true;
}

void Session::shut_down(TimePoint now) {
  const protocol::Goodbye for_good{Reason::shutting_down, "the server is shutting down"};
  close(state_ && state_->reloading ? back_soon : for_good, now);
}

void Session::refuse(Reason reason, const std::string& detail, TimePoint now) {
  if (!ending()) {
    complaint_ = client_.empty() ? detail : detail + " (" + client_ + ")";
    close({reason, detail}, now);
  }
}

void Session::close(protocol::Goodbye goodbye, TimePoint now) {
  if (ending()) {
    return;
  }
  if (!follows_ && (goodbye.reason == Reason::moved || goodbye.reason == Reason::finished)) {
    goodbye = {goodbye.reason == Reason::moved ? Reason::kicked : Reason::shutting_down,
               goodbye.detail};
  }
  queue_place_.reset();
  closed_at_ = now;
  accepted_.reset();
  datagrams_.reset();
  player_connection_.reset();
  meter_.reset();
  builder_.reset();
  unsent_.resize(std::min(unsent_.size(), first_unsent_ + 1));
  queue(protocol::encode(goodbye));
}

}  // namespace orrery::server
