#include "network/session.hpp"

#include <algorithm>
#include <utility>

namespace orrery::server {

using protocol::ProtocolError;
using protocol::Reason;

namespace {

std::string in_words(std::chrono::seconds time) { return std::to_string(time.count()) + " s"; }

}  // namespace

Session::Session(const protocol::Welcome& welcome, Feed& feed, TimePoint now)
    : welcome_(&welcome), feed_(&feed), opened_at_(now) {}

Session::~Session() {
  if (joined_) {
    feed_->leave();
  }
}

void Session::receive(protocol::Bytes bytes, TimePoint now) {
  try {
    while (!bytes.empty() && !ending()) {
      if (!reader_.inside_frame()) {
        frame_started_at_ = now;
      }
      if (reader_.read(bytes)) {
        handle(protocol::decode_client_message(reader_.payload()));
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

void Session::handle(const protocol::ClientMessage& message) {
  const auto* hello = std::get_if<protocol::Hello>(&message);
  if (joined_ == (hello != nullptr)) {
    throw ProtocolError(joined_ ? "a second Hello was sent" : "the first message must be Hello");
  }
  if (hello != nullptr) {
    greet(*hello);
  } else if (const auto* ping = std::get_if<protocol::Ping>(&message)) {
    pong_ = {ping->token};
  } else if (std::holds_alternative<protocol::Resync>(message)) {
    wants_reset_ = true;
  }
}

void Session::greet(const protocol::Hello& hello) {
  client_ = hello.client;
  const auto version = protocol::agree_version(hello);
  if (!version) {
    const auto range = [](unsigned low, unsigned high) {
      return std::to_string(low) + (low == high ? "" : " to " + std::to_string(high));
    };
    throw ProtocolError("the client speaks protocol version " +
                            range(hello.min_version, hello.max_version) + ", and the server " +
                            range(protocol::oldest_version, protocol::newest_version),
                        Reason::wrong_version);
  }
  protocol::Welcome welcome = *welcome_;
  welcome.version = *version;
  greeting_ = protocol::encode(welcome);
  joined_ = true;
  feed_->join();
}

std::span<const protocol::Bytes> Session::output(TimePoint now) {
  if (first_unsent_ == unsent_.size()) {
    refill();
    last_progress_at_ = now;
  }
  return std::span(unsent_).subspan(first_unsent_);
}

void Session::refill() {
  unsent_.clear();
  first_unsent_ = 0;
  own_frames_.clear();
  shared_blocks_.clear();
  if (!joined_) {
    return;
  }
  if (greeting_) {
    queue(std::move(*greeting_));
    greeting_.reset();
  }
  if (pong_) {
    queue(protocol::encode(*pong_));
    pong_.reset();
  }
  std::optional<Feed::Update> update = feed_->update_from(baseline_, wants_reset_);
  if (!update) {
    return;
  }
  baseline_ = update->tick;
  wants_reset_ = false;
  shared_blocks_ = std::move(update->parts);
  std::size_t count = 0;
  for (const auto& blocks : shared_blocks_) {
    count += blocks->frames.size();
  }
  queue(protocol::encode(
      protocol::Snapshot{update->tick, static_cast<std::uint32_t>(count), update->reset}));
  for (const auto& blocks : shared_blocks_) {
    for (const SharedFrame& frame : blocks->frames) {
      unsent_.emplace_back(*frame);
    }
  }
}

void Session::queue(protocol::Frame frame) {
  unsent_.emplace_back(own_frames_.emplace_back(std::move(frame)));
}

void Session::sent(std::size_t bytes, TimePoint now) {
  while (bytes != 0) {
    protocol::Bytes& frame = unsent_[first_unsent_];
    const std::size_t part = std::min(bytes, frame.size());
    frame = frame.subspan(part);
    bytes -= part;
    first_unsent_ += frame.empty() ? 1U : 0U;
    last_progress_at_ = now;
  }
}

bool Session::check_deadlines(TimePoint now) {
  if (closed_at_) {
    return now - *closed_at_ < linger;
  }
  if (!joined_ && now - opened_at_ >= read_timeout) {
    refuse(reader_.inside_frame() ? Reason::truncated : Reason::timed_out,
           "no complete Hello came within " + in_words(read_timeout), now);
  } else if (reader_.inside_frame() && now - frame_started_at_ >= read_timeout) {
    refuse(Reason::truncated, "a frame was still incomplete after " + in_words(read_timeout), now);
  } else if (first_unsent_ != unsent_.size() && now - last_progress_at_ >= write_timeout) {
    refuse(Reason::not_reading, "the client's socket took nothing for " + in_words(write_timeout),
           now);
  } else if (std::ranges::any_of(shared_blocks_,
                                 [](const auto& blocks) { return blocks->recalled.load(); })) {
    refuse(Reason::too_slow, "the client is too far behind, and the server needs the memory back",
           now);
  }
  return true;
}

void Session::shut_down(TimePoint now) {
  close({Reason::shutting_down, "the server is shutting down"}, now);
}

void Session::refuse(Reason reason, const std::string& detail, TimePoint now) {
  if (!ending()) {
    complaint_ = client_.empty() ? detail : detail + " (" + client_ + ")";
    close({reason, detail}, now);
  }
}

void Session::close(const protocol::Goodbye& goodbye, TimePoint now) {
  if (ending()) {
    return;
  }
  closed_at_ = now;
  if (std::exchange(joined_, false)) {
    feed_->leave();
  }
  unsent_.resize(std::min(unsent_.size(), first_unsent_ + 1));
  queue(protocol::encode(goodbye));
}

}  // namespace orrery::server
