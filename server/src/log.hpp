// The server's log, on stderr. A thread of its own does the writing, and drops the oldest lines if
// it falls behind, so a blocked terminal or pipe cannot hold up the tick or the sockets.
#pragma once

#include <memory>
#include <string_view>

namespace orrery::server {

/// Any thread may use it. Text is made printable, so each call gives exactly one line.
class Log {
 public:
  Log();
  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;
  ~Log();

  void info(std::string_view text);
  void warn(std::string_view text);

 private:
  struct Backend;

  std::unique_ptr<Backend> backend_;
};

}  // namespace orrery::server
