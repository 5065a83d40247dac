// The running server's side of a trial: the new program as a child process, which may crash or
// hang.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "base/clock.hpp"

namespace orrery::server {

class TrialProcess {
 public:
  /// `copies` is a data directory. Throws std::system_error if the program cannot be started.
  TrialProcess(const std::string& program, const std::vector<std::string>& arguments,
               const std::string& copies, double seconds);
  TrialProcess(const TrialProcess&) = delete;
  TrialProcess& operator=(const TrialProcess&) = delete;
  /// Kills it, if it still runs.
  ~TrialProcess();

  /// Call it often. Nothing while it runs, and then why it has failed, which is empty if it passed.
  std::optional<std::string> verdict();

 private:
  void read_output();
  [[nodiscard]] std::string with_last_words(const std::string& problem) const;

  /// It leads a process group of its own.
  pid_t child_ = 0;
  int pipe_ = -1;
  double seconds_;
  TimePoint started_at_ = Clock::now();
  /// The end of what it has written to stdout and stderr.
  std::string output_;
};

}  // namespace orrery::server
