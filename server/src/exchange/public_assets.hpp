// The assets that a world's clients may fetch. Nothing of a private one is in here, so the network
// cannot tell it from one that does not exist.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <orrery/protocol/welcome.hpp>

#include "scene/assets.hpp"

namespace orrery::server {

/// Any thread may read it. It shares the world's bytes, and may outlive the world.
class PublicAssets {
 public:
  PublicAssets() = default;
  explicit PublicAssets(std::span<const PublicAssetFile> files) {
    for (const PublicAssetFile& file : files) {
      list_.push_back({file.name, file.sha256, file.bytes->size(), file.sub_scene});
      by_hash_.emplace(file.sha256, file.bytes);
    }
  }

  [[nodiscard]] const std::vector<protocol::Welcome::Asset>& list() const { return list_; }

  /// Null if none has that hash.
  [[nodiscard]] const std::string* find(const std::string& sha256) const {
    const auto found = by_hash_.find(sha256);
    return found != by_hash_.end() ? found->second.get() : nullptr;
  }

 private:
  std::vector<protocol::Welcome::Asset> list_;
  std::map<std::string, std::shared_ptr<const std::string>> by_hash_;
};

}  // namespace orrery::server
