#include "session.hpp"

#include <orrery/protocol/printable.hpp>

namespace orrery::client {

using protocol::ProtocolError;

Session::Session(const std::string& name, SessionEvents events) : events_(std::move(events)) {
  send(protocol::encode(protocol::Hello{.client = name}));
}

void Session::receive(protocol::Bytes bytes, Clock::time_point now) {
  statistics_.bytes_received += bytes.size();
  while (!bytes.empty()) {
    if (reader_.read(bytes)) {
      std::visit([&](const auto& message) { handle(message, now); },
                 protocol::decode_server_message(reader_.payload()));
    }
  }
}

void Session::ping(Clock::time_point now) {
  if (welcomed() && !ping_sent_at_) {
    ping_sent_at_ = now;
    send(protocol::encode(protocol::Ping{++ping_token_}));
  }
}

void Session::handle(const protocol::Welcome& welcome, Clock::time_point now) {
  if (welcomed()) {
    throw ProtocolError("a second Welcome came");
  }
  if (!protocol::agree_version({welcome.version, welcome.version})) {
    throw ProtocolError("the server chose protocol version " + std::to_string(welcome.version) +
                            ", which this client does not speak",
                        protocol::Reason::wrong_version);
  }
  welcome_ = welcome;
  replica_ = std::make_unique<Replica>(welcome.schema);
  ping(now);
  events_.welcomed();
}

void Session::handle(const protocol::Snapshot& snapshot, Clock::time_point now) {
  if (!welcomed() || snapshot_) {
    throw ProtocolError("a Snapshot came out of turn");
  }
  snapshot_ = snapshot;
  snapshot_bytes_ = 0;
  apply_if_whole(now);
}

void Session::handle(const protocol::Block& block, Clock::time_point now) {
  if (!snapshot_) {
    throw ProtocolError("a Block came outside a snapshot");
  }
  snapshot_bytes_ += reader_.payload().size();
  if (snapshot_bytes_ > max_snapshot_bytes) {
    throw ProtocolError(
        "a snapshot is over the limit of " + std::to_string(max_snapshot_bytes) + " bytes",
        protocol::Reason::too_large);
  }
  if (payloads_.size() == blocks_.size()) {
    payloads_.emplace_back();
  }
  payloads_[blocks_.size()].swap(reader_.payload());
  blocks_.push_back(block);
  apply_if_whole(now);
}

void Session::handle(const protocol::Pong& pong, Clock::time_point now) {
  if (ping_sent_at_ && pong.token == ping_token_) {
    statistics_.round_trip = now - *ping_sent_at_;
    ping_sent_at_.reset();
    events_.round_trip_measured(statistics_.round_trip);
  }
}

void Session::handle(const protocol::Goodbye& goodbye, Clock::time_point /*now*/) {
  throw ProtocolError(protocol::printable(goodbye.detail), goodbye.reason);
}

void Session::apply_if_whole(Clock::time_point now) {
  if (!snapshot_ || blocks_.size() < snapshot_->blocks) {
    return;
  }
  const protocol::Snapshot snapshot = *snapshot_;
  snapshot_.reset();
  // Deltas that were already on their way when the state was asked for again are of no use.
  if (snapshot.reset || !awaiting_reset_) {
    awaiting_reset_ = !replica_->apply(snapshot, blocks_);
    if (awaiting_reset_) {
      ++statistics_.desyncs;
      if (snapshot.reset && ++failed_resets_ == max_failed_resets) {
        throw ProtocolError("the server's keyframes keep failing their checksums");
      }
      send(protocol::encode(protocol::Resync{}));
    } else {
      failed_resets_ = 0;
      ++statistics_.snapshots;
      events_.snapshot_applied(now);
    }
  }
  blocks_.clear();
  if (snapshot.reset) {
    // Keyframes are far larger than the deltas that follow.
    payloads_.clear();
  }
}

void Session::send(const protocol::Frame& frame) {
  output_.insert(output_.end(), frame.begin(), frame.end());
}

}  // namespace orrery::client
