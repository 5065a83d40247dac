// Answers one client's requests for public assets, in order and in small pieces. It holds only
// where it has got to, and the session decides when the link has room for a piece.
#pragma once

#include <cstddef>
#include <vector>

#include <orrery/protocol/assets.hpp>

#include "exchange/public_assets.hpp"

namespace orrery::server {

class AssetSender {
 public:
  /// With less room than this, a piece is not worth its header.
  static constexpr std::size_t min_piece_bytes = std::size_t{1} << 10;
  /// A snapshot waits behind no more than this, and a client holds no more.
  static constexpr std::size_t max_piece_bytes = std::size_t{16} << 10;

  /// The assets must outlive it. Until this is called, it knows no hash.
  void offer(const PublicAssets& assets) { assets_ = &assets; }

  /// Throws ProtocolError if too many are waiting.
  void take(protocol::FetchAsset request);
  [[nodiscard]] bool has_work() const { return !requests_.empty(); }
  /// The next piece, with at most `room` bytes of the asset. It needs work.
  protocol::AssetPiece next(std::size_t room);

 private:
  const PublicAssets* assets_ = nullptr;
  /// What is left of each.
  std::vector<protocol::FetchAsset> requests_;
};

}  // namespace orrery::server
