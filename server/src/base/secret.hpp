// Making, hashing, comparing and reading secrets.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace orrery::server {

inline constexpr std::size_t max_secret_bytes = 4096;

/// Twice as many digits as `bytes`, from the system's generator.
std::string random_hex(std::size_t bytes);
std::string sha256_hex(std::string_view bytes);
/// 32 bytes.
std::string hmac_sha256(std::string_view key, std::string_view bytes);

/// Its time says nothing of where they differ.
bool same_secret(std::string_view a, std::string_view b);

/// From the file, less the white space at its ends, or else from the variable. It is empty if
/// neither is given. Throws InputError if it is unreadable, too long, or shorter than `least`.
std::string read_secret(const std::string& file, const char* variable, std::size_t least);

}  // namespace orrery::server
