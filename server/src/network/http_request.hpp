// Parses the head of one HTTP request from bytes. The parser library is behind this file alone.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace orrery::server {

class HttpRequest {
 public:
  static constexpr std::size_t max_bytes = std::size_t{16} << 10;

  enum class State : std::uint8_t { incomplete, complete, malformed, too_large };

  HttpRequest();
  HttpRequest(const HttpRequest&) = delete;
  HttpRequest& operator=(const HttpRequest&) = delete;
  ~HttpRequest();

  /// Bytes after the head are ignored.
  void receive(std::string_view bytes);

  [[nodiscard]] State state() const { return state_; }
  [[nodiscard]] std::string_view method() const;
  /// Without the query.
  [[nodiscard]] std::string_view path() const;

 private:
  struct Parser;

  std::unique_ptr<Parser> parser_;
  State state_ = State::incomplete;
  std::size_t received_ = 0;
  std::string target_;
};

}  // namespace orrery::server
