#include "network/datagram_router.hpp"

#include <algorithm>
#include <utility>

#include "base/secret.hpp"

namespace orrery::server {

DatagramRouter::DatagramRouter(SendPacket send, std::atomic<std::uint64_t>& refused)
    : send_(std::move(send)), refused_(&refused), listener_([this](std::string_view identity) {
        const std::shared_ptr<DatagramLane> lane = lane_of(identity);
        return lane ? lane->offer().key : std::string();
      }) {}

std::shared_ptr<DatagramLane> DatagramRouter::open_lane(std::function<void()> wake) {
  auto lane = std::make_shared<DatagramLane>(
      protocol::DatagramOffer{random_hex(12), random_hex(16)}, send_, std::move(wake));
  const std::scoped_lock lock(mutex_);
  by_identity_[lane->offer().identity] = lane;
  return lane;
}

std::shared_ptr<DatagramLane> DatagramRouter::lane_of(std::string_view identity) {
  const std::scoped_lock lock(mutex_);
  const auto found = by_identity_.find(identity);
  return found != by_identity_.end() ? found->second.lock() : nullptr;
}

void DatagramRouter::receive(protocol::Bytes packet, const DatagramPath& path, TimePoint now) {
  if (!route(packet, path, now)) {
    refused_->fetch_add(1, std::memory_order_relaxed);
  }
}

bool DatagramRouter::route(protocol::Bytes packet, const DatagramPath& path, TimePoint now) {
  using enum protocol::PacketKind;
  const protocol::PacketKind kind = protocol::kind_of(packet);
  if (kind == junk || (kind != data && !may_shake_hands(now))) {
    return false;
  }
  if (kind == client_hello) {
    return greet(packet, path, now);
  }
  if (const auto begun = kind == handshake ? handshake_of_.find(path) : handshake_of_.end();
      begun != handshake_of_.end()) {
    return finish(*begun->second, packet);
  }
  const auto found = by_path_.find(path);
  const std::shared_ptr<DatagramLane> lane =
      found != by_path_.end() ? found->second.lock() : nullptr;
  return lane && lane->receive(packet);
}

bool DatagramRouter::may_shake_hands(TimePoint now) {
  const std::chrono::duration<double> waited = now - std::exchange(allowance_at_, now);
  allowance_ = std::min(allowance_ + (waited.count() * handshake_packets_per_second),
                        handshake_packets_per_second / 10);
  if (allowance_ < 1) {
    return false;
  }
  --allowance_;
  return true;
}

bool DatagramRouter::greet(protocol::Bytes packet, const DatagramPath& path, TimePoint now) {
  if (const auto begun = handshake_of_.find(path);
      begun != handshake_of_.end() && std::ranges::equal(packet, begun->second->hello)) {
    send_(begun->second->stream.flight(), path);
    return true;
  }
  auto [reply, stream] = listener_.answer(
      packet, path.peer, static_cast<std::uint64_t>(now.time_since_epoch() / cookie_period));
  if (stream) {
    forget_handshake(path);
    if (handshakes_.size() == max_handshakes) {
      forget_handshake(handshakes_.front().path);
    }
    handshake_of_[path] = handshakes_.insert(
        handshakes_.end(), {path, {packet.begin(), packet.end()}, std::move(*stream), now});
  }
  if (!reply.empty()) {
    send_(reply, path);
  }
  return !reply.empty();
}

bool DatagramRouter::finish(Handshake& handshake, protocol::Bytes packet) {
  const DatagramPath path = handshake.path;
  handshake.stream.shake_hands(packet);
  const std::shared_ptr<DatagramLane> lane =
      handshake.stream.established() ? lane_of(handshake.stream.identity()) : nullptr;
  if (lane) {
    send_(handshake.stream.flight(), path);
    // By now the path that it had may be another lane's.
    if (const std::optional<DatagramPath> old = lane->attach(std::move(handshake.stream), path);
        old && by_path_[*old].lock() == lane) {
      by_path_.erase(*old);
    }
    by_path_[path] = lane;
  }
  // A client's last flight is one packet. With more tries, OpenSSL could be made to hoard records.
  forget_handshake(path);
  return lane != nullptr;
}

void DatagramRouter::forget_handshake(DatagramPath path) {
  if (const auto node = handshake_of_.extract(path)) {
    handshakes_.erase(node.mapped());
  }
}

void DatagramRouter::sweep(TimePoint now) {
  while (!handshakes_.empty() && now - handshakes_.front().began_at >= handshake_timeout) {
    forget_handshake(handshakes_.front().path);
  }
  const auto has_gone = [](const auto& entry) { return entry.second.expired(); };
  std::erase_if(by_path_, has_gone);
  const std::scoped_lock lock(mutex_);
  std::erase_if(by_identity_, has_gone);
}

}  // namespace orrery::server
