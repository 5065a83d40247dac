#include "network/tls_handler.hpp"

#include <algorithm>

#include <orrery/protocol/error.hpp>

namespace orrery::server {

void TlsHandler::receive(protocol::Bytes bytes, TimePoint now) {
  if (closed_) {
    return;
  }
  try {
    plain_.clear();
    stream_.decrypt(bytes, plain_);
  } catch (const protocol::ProtocolError& error) {
    failure_ = error.what();
    closed_ = true;
  }
  if (!closed_ && !plain_.empty()) {
    inner_->receive(plain_, now);
  }
  if (closed_ || stream_.peer_closed()) {
    inner_->receive_end(now);
  }
}

std::span<const protocol::Bytes> TlsHandler::output(TimePoint now) {
  if (unsent_.empty()) {
    encrypted_.clear();
    if (stream_.established() && !closed_) {
      encrypt_some(now);
    }
    stream_.take(encrypted_);
    unsent_ = encrypted_;
  }
  return {&unsent_, unsent_.empty() ? 0U : 1U};
}

// Small blocks are gathered first, or each would cost a record.
void TlsHandler::encrypt_some(TimePoint now) {
  constexpr std::size_t most = std::size_t{32} << 10;
  plain_.clear();
  for (const protocol::Bytes bytes : inner_->output(now)) {
    const protocol::Bytes part = bytes.first(std::min(bytes.size(), most - plain_.size()));
    plain_.insert(plain_.end(), part.begin(), part.end());
    if (plain_.size() == most) {
      break;
    }
  }
  if (!plain_.empty()) {
    inner_->sent(plain_.size(), now);
    try {
      stream_.encrypt(plain_);
    } catch (const protocol::ProtocolError& error) {
      failure_ = error.what();
      closed_ = true;
      inner_->receive_end(now);
    }
  } else if (inner_->ending()) {
    stream_.close();
    closed_ = true;
  }
}

std::unique_ptr<ConnectionHandler> TlsHandler::successor() {
  auto next = inner_->successor();
  if (!next) {
    return nullptr;
  }
  auto heir = std::make_unique<TlsHandler>(std::move(stream_), std::move(next));
  heir->encrypted_ = std::move(encrypted_);
  heir->unsent_ = unsent_;
  return heir;
}

}  // namespace orrery::server
