// Parses one HTTP request from bytes. The parser library is behind this file alone.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace orrery::server {

class HttpRequest {
 public:
  static constexpr std::size_t max_head_bytes = std::size_t{16} << 10;

  enum class State : std::uint8_t {
    incomplete,
    complete,
    malformed,
    head_too_large,
    body_too_large
  };
  using Fields = std::map<std::string, std::string, std::less<>>;

  explicit HttpRequest(std::size_t max_body_bytes);
  HttpRequest(const HttpRequest&) = delete;
  HttpRequest& operator=(const HttpRequest&) = delete;
  ~HttpRequest();

  /// Bytes after the request are ignored.
  void receive(std::string_view bytes);

  [[nodiscard]] State state() const { return state_; }
  /// The head is in, and the peer waits for 100 Continue before it sends the body.
  [[nodiscard]] bool expects_continue() const;
  [[nodiscard]] std::string_view method() const;
  /// Without the query. Here and in the query, escapes are decoded.
  [[nodiscard]] std::string path() const;
  [[nodiscard]] Fields query() const;
  /// Takes a name in lower case. The values of a repeated header are joined by commas.
  [[nodiscard]] std::optional<std::string_view> header(std::string_view name) const;
  [[nodiscard]] const std::string& body() const { return body_; }
  [[nodiscard]] std::size_t max_body_bytes() const { return max_body_bytes_; }

 private:
  struct Parser;

  /// A target such as http://host/path becomes the path, and its host takes the place of Host.
  void resolve_target();

  std::size_t max_body_bytes_;
  std::unique_ptr<Parser> parser_;
  State state_ = State::incomplete;
  bool in_body_ = false;
  std::size_t received_ = 0;
  std::string target_;
  Fields headers_;
  std::string body_;
};

std::string lower_case(std::string_view text);

}  // namespace orrery::server
