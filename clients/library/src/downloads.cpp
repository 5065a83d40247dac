#include "downloads.hpp"

#include <algorithm>
#include <stdexcept>

#include <orrery/protocol/error.hpp>
#include <orrery/protocol/printable.hpp>

namespace orrery::client {

void Downloads::want(const std::string& sha256, const protocol::Welcome& server) {
  if (by_hash_.contains(sha256)) {
    return;
  }
  const auto listed = std::ranges::find(server.assets, sha256, &protocol::Welcome::Asset::sha256);
  if (listed == server.assets.end()) {
    throw std::invalid_argument("no public asset has the hash '" +
                                protocol::printable(sha256.substr(0, protocol::asset_hash_digits)) +
                                "'");
  }
  std::size_t room = max_bytes_;
  for (const auto& [hash, download] : by_hash_) {
    room -= download.size;
  }
  if (listed->size > room) {
    throw std::length_error("the asset has " + std::to_string(listed->size) +
                            " bytes, and max_memory leaves " + std::to_string(room));
  }
  by_hash_[sha256].size = listed->size;
}

bool Downloads::arriving(const std::string& sha256) const {
  const auto found = by_hash_.find(sha256);
  return found != by_hash_.end() && !found->second.whole;
}

std::optional<std::vector<std::byte>> Downloads::take(const std::string& sha256) {
  const auto found = by_hash_.find(sha256);
  if (found == by_hash_.end() || !found->second.whole) {
    return std::nullopt;
  }
  return std::move(by_hash_.extract(found).mapped().bytes);
}

void Downloads::greet(const protocol::Welcome& server) {
  std::erase_if(by_hash_, [&](const auto& entry) {
    return !entry.second.whole &&
           std::ranges::count(server.assets, entry.first, &protocol::Welcome::Asset::sha256) == 0;
  });
  for (auto& [hash, download] : by_hash_) {
    download.asked = false;
  }
  asked_ = 0;
}

void Downloads::add(const protocol::AssetPiece& piece) {
  const auto found = by_hash_.find(piece.sha256);
  if (found == by_hash_.end() || !found->second.asked) {
    throw protocol::ProtocolError("a piece came of an asset that was not asked for");
  }
  Download& download = found->second;
  const std::uint64_t missing = download.size - download.bytes.size();
  if (piece.unknown || piece.offset != download.bytes.size() || piece.bytes.size() > missing ||
      (piece.bytes.empty() && missing != 0)) {
    throw protocol::ProtocolError("a piece does not fit the asset that the server listed");
  }
  download.bytes.insert(download.bytes.end(), piece.bytes.begin(), piece.bytes.end());
  if (!piece.last) {
    return;
  }
  if (download.bytes.size() == download.size) {
    if (protocol::asset_hash(download.bytes) != piece.sha256) {
      throw protocol::ProtocolError("the bytes of an asset do not have its hash");
    }
    download.whole = true;
  }
  download.asked = false;
  --asked_;
}

void Downloads::write(std::vector<std::byte>& output) {
  for (auto& [hash, download] : by_hash_) {
    if (asked_ < protocol::max_open_fetches && !download.asked && !download.whole) {
      const protocol::Frame frame =
          protocol::encode(protocol::FetchAsset{hash, download.bytes.size()});
      output.insert(output.end(), frame.begin(), frame.end());
      download.asked = true;
      ++asked_;
    }
  }
}

}  // namespace orrery::client
