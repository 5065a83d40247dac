// The public keys of those who issue join tokens, from a JSON Web Key Set.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct evp_pkey_st;

namespace orrery::server {

/// Copies share it.
struct PublicKey {
  /// Each is tried on a stranger's token, so they must be few.
  static constexpr std::size_t max_in_set = 32;
  static constexpr std::size_t max_set_bytes = std::size_t{1} << 20;

  /// Takes a signature as a token has it, but decoded.
  [[nodiscard]] bool has_signed(std::string_view bytes, std::string_view signature) const;

  /// RS256 or ES256.
  std::string_view algorithm;
  std::shared_ptr<evp_pkey_st> key;
};

/// Keys for other algorithms or uses are passed over. Throws InputError unless there is one left.
std::vector<PublicKey> read_key_set(const std::string& path);

}  // namespace orrery::server
