// The public assets that a client is fetching. They outlast a connection, because a hash names the
// same bytes on the next.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <orrery/protocol/assets.hpp>
#include <orrery/protocol/welcome.hpp>

namespace orrery::client {

class Downloads {
 public:
  /// For all that have not been taken yet.
  explicit Downloads(std::size_t max_bytes) : max_bytes_(max_bytes) {}

  /// Starts on it, unless it has. Throws std::invalid_argument if the server does not list it, and
  /// std::length_error if there is no room.
  void want(const std::string& sha256, const protocol::Welcome& server);
  /// False also once it is whole, or has been dropped.
  [[nodiscard]] bool arriving(const std::string& sha256) const;
  /// Gives its bytes if it is whole, and forgets it.
  std::optional<std::vector<std::byte>> take(const std::string& sha256);

  /// For each connection. It drops those that the server no longer lists.
  void greet(const protocol::Welcome& server);
  /// Throws ProtocolError for one that was not asked for, or that completes the wrong bytes.
  void add(const protocol::AssetPiece& piece);
  /// Adds the requests that are due.
  void write(std::vector<std::byte>& output);

 private:
  struct Download {
    std::uint64_t size = 0;
    std::vector<std::byte> bytes{};
    bool asked = false;
    bool whole = false;
  };

  std::size_t max_bytes_;
  std::map<std::string, Download> by_hash_;
  std::size_t asked_ = 0;
};

}  // namespace orrery::client
