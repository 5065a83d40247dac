#include "network/datagram_lane.hpp"

#include <utility>

namespace orrery::server {

std::optional<DatagramPath> DatagramLane::attach(protocol::DtlsStream stream,
                                                 const DatagramPath& path) {
  const std::scoped_lock lock(mutex_);
  stream_ = std::move(stream);
  return std::exchange(path_, path);
}

bool DatagramLane::receive(protocol::Bytes packet) {
  const std::scoped_lock lock(mutex_);
  if (!wake_ || !stream_ || !path_ || waiting_.size() == max_waiting) {
    return false;
  }
  if (protocol::kind_of(packet) == protocol::PacketKind::handshake) {
    // The client has missed the end of the handshake, or someone wants it flooded.
    const bool answers = packet.size() >= stream_->flight().size();
    if (answers) {
      send_(stream_->flight(), *path_);
    }
    return answers;
  }
  std::optional<std::vector<std::byte>> datagram = stream_->open(packet);
  if (!datagram) {
    return false;
  }
  waiting_.push_back(std::move(*datagram));
  if (waiting_.size() == 1) {
    wake_();
  }
  return true;
}

DatagramLane::Datagrams DatagramLane::take() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(waiting_, {});
}

std::size_t DatagramLane::send(protocol::Bytes datagram) {
  std::unique_lock lock(mutex_);
  if (!stream_ || !path_) {
    return 0;
  }
  const protocol::Packet packet = stream_->seal(datagram);
  const DatagramPath path = *path_;
  lock.unlock();
  if (!packet.empty()) {
    send_(packet, path);
  }
  return packet.size();
}

void DatagramLane::close() {
  const std::scoped_lock lock(mutex_);
  wake_ = nullptr;
}

}  // namespace orrery::server
