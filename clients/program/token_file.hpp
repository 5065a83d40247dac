// The file that --token-file names. Tokens expire, so whoever makes them may write it anew while a
// program runs, as Kubernetes does with a mounted secret.
#pragma once

#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include <orrery/protocol/user_file.hpp>

namespace orrery::client {

class TokenFile {
 public:
  /// Throws std::invalid_argument if the file cannot be read, or is empty.
  std::string read(std::string path) {
    path_ = std::move(path);
    written_at_ = last_written();
    std::string text =
        protocol::trimmed(protocol::read_text_file(path_, "token", std::size_t{64} << 20));
    if (text.empty()) {
      throw std::invalid_argument(path_ + " has no token in it");
    }
    return text;
  }

  /// Its text, if it has been written since it was last read. While the file is missing or empty,
  /// as in the middle of being replaced, the old tokens hold.
  std::optional<std::string> renewed() {
    const auto written_at = last_written();
    try {
      return written_at && written_at != written_at_ ? std::optional(read(path_)) : std::nullopt;
    } catch (const std::invalid_argument&) {
      written_at_.reset();
      return std::nullopt;
    }
  }

 private:
  /// Nothing for a pipe, which can be read only once.
  [[nodiscard]] std::optional<std::filesystem::file_time_type> last_written() const {
    std::error_code error;
    if (path_.empty() || !std::filesystem::is_regular_file(path_, error)) {
      return std::nullopt;
    }
    return std::filesystem::last_write_time(path_, error);
  }

  std::string path_;
  std::optional<std::filesystem::file_time_type> written_at_;
};

}  // namespace orrery::client
