// The messages with which a client fetches a public asset, a range at a time.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <orrery/protocol/frame.hpp>

namespace orrery::protocol {

inline constexpr std::size_t max_public_assets = 4096;
inline constexpr std::size_t asset_hash_digits = 64;
/// Of one FetchAsset.
inline constexpr std::uint32_t max_fetch_bytes = std::uint32_t{1} << 20;
/// How many of a client's may be waiting for their last piece.
inline constexpr std::size_t max_open_fetches = 16;

struct FetchAsset {
  std::string sha256{};
  std::uint64_t offset = 0;
  std::uint32_t length = max_fetch_bytes;

  bool operator==(const FetchAsset&) const = default;
};

struct AssetPiece {
  std::string sha256{};
  /// No public asset has this hash.
  bool unknown = false;
  std::uint64_t offset = 0;
  std::vector<std::byte> bytes{};
  /// It ends the answer to a FetchAsset.
  bool last = false;

  bool operator==(const AssetPiece&) const = default;
};

Frame encode(const FetchAsset& message);
Frame encode(const AssetPiece& message);

/// Their SHA-256, as messages have it.
std::string asset_hash(Bytes bytes);

}  // namespace orrery::protocol
