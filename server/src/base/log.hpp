// The server's log, on stderr. A thread of its own does the writing, and drops the oldest lines if
// it falls behind, so a blocked terminal or pipe cannot hold up the tick or the sockets.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace orrery::server {

enum class LogFormat : std::uint8_t { text, json };

/// Any thread may use it. Text is made printable, so each call gives exactly one line.
class Log {
 public:
  explicit Log(LogFormat format = LogFormat::text);
  /// The same log, for lines about one world.
  Log(const Log& log, std::string world);
  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;
  ~Log();

  void info(std::string_view text);
  void warn(std::string_view text);
  void error(std::string_view text);

 private:
  struct Backend;

  [[nodiscard]] std::string message(std::string_view text) const;

  std::shared_ptr<Backend> backend_;
  std::string world_;
};

}  // namespace orrery::server
