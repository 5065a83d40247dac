#include "network/asset_sender.hpp"

#include <algorithm>
#include <utility>

#include <orrery/protocol/error.hpp>

namespace orrery::server {

void AssetSender::take(protocol::FetchAsset request) {
  if (requests_.size() == protocol::max_open_fetches) {
    throw protocol::ProtocolError("at most " + std::to_string(protocol::max_open_fetches) +
                                      " requests for assets may wait: read the answers first",
                                  protocol::Reason::too_large);
  }
  requests_.push_back(std::move(request));
}

protocol::AssetPiece AssetSender::next(std::size_t room) {
  protocol::FetchAsset& request = requests_.front();
  const std::string* file = assets_ != nullptr ? assets_->find(request.sha256) : nullptr;
  protocol::AssetPiece piece{request.sha256, file == nullptr, request.offset, {}, true};
  if (file != nullptr && request.offset < file->size()) {
    const protocol::Bytes rest = std::as_bytes(std::span(*file)).subspan(request.offset);
    const std::size_t wanted = std::min<std::size_t>(rest.size(), request.length);
    const protocol::Bytes part = rest.first(std::min({wanted, room, max_piece_bytes}));
    piece.bytes.assign(part.begin(), part.end());
    piece.last = part.size() == wanted;
    request.offset += part.size();
    request.length -= static_cast<std::uint32_t>(part.size());
  }
  if (piece.last) {
    requests_.erase(requests_.begin());
  }
  return piece;
}

}  // namespace orrery::server
