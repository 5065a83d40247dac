#include "runtime/trial_process.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <orrery/protocol/user_file.hpp>

#include "runtime/handover.hpp"
#include "runtime/trial.hpp"

namespace orrery::server {
namespace {

constexpr std::size_t kept_output_bytes = 65'536;
constexpr std::size_t last_words_bytes = 2000;

/// Returns the number of an error, or 0. Ctrl-C does not reach the child, and nor does any socket.
int spawn(pid_t& child, const std::string& program, const std::vector<std::string>& arguments,
          const std::vector<std::string>& environment, int output) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int error = posix_spawn(&child, program.c_str(), &actions, &attributes,
                                c_strings(arguments).data(), c_strings(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

}  // namespace

TrialProcess::TrialProcess(const std::string& program, const std::vector<std::string>& arguments,
                           const std::string& copies, double seconds)
    : seconds_(seconds) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) < 0) {
    throw std::system_error(errno, std::generic_category(), "cannot start " + program);
  }
  const int error =
      spawn(child_, program, arguments, environment_with(trial_variable + ('=' + copies)), ends[1]);
  close(ends[1]);
  if (error != 0) {
    close(ends[0]);
    throw std::system_error(error, std::generic_category(), "cannot start " + program);
  }
  pipe_ = ends[0];
  fcntl(pipe_, F_SETFL, O_NONBLOCK);
}

// Nothing else reaps the child, so its id cannot have gone to another process.
TrialProcess::~TrialProcess() {
  kill(-child_, SIGKILL);
  waitpid(child_, nullptr, 0);
  close(pipe_);
}

std::optional<std::string> TrialProcess::verdict() {
  siginfo_t end{};
  const bool ended =
      waitid(P_PID, static_cast<id_t>(child_), &end, WEXITED | WNOHANG | WNOWAIT) < 0 ||
      end.si_pid != 0;
  read_output();
  const std::size_t mark = output_.rfind(verdict_mark);
  if (const std::size_t line_end = output_.find('\n', mark); line_end != std::string::npos) {
    return output_.substr(0, line_end).substr(mark + verdict_mark.size());
  }
  if (ended) {
    return with_last_words(
        end.si_code == CLD_EXITED
            ? fmt::format("the new program exited with {} before it had run the world",
                          end.si_status)
            : fmt::format("the new program crashed ({})", strsignal(end.si_status)));
  }
  if (Clock::now() - started_at_ > std::chrono::duration<double>(seconds_)) {
    return with_last_words(
        fmt::format("the new program had not run the world after {} s (if it is only slow, raise "
                    "--reload-timeout)",
                    seconds_));
  }
  return std::nullopt;
}

// One read takes all that the pipe can hold.
void TrialProcess::read_output() {
  std::string bytes(kept_output_bytes, '\0');
  const ssize_t size = read(pipe_, bytes.data(), bytes.size());
  output_.append(bytes, 0, static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
  output_.erase(0, output_.size() - std::min(output_.size(), kept_output_bytes));
}

std::string TrialProcess::with_last_words(const std::string& problem) const {
  std::string words = protocol::trimmed(
      output_.substr(output_.size() - std::min(output_.size(), last_words_bytes)));
  for (std::size_t at = words.find('\n'); at != std::string::npos; at = words.find('\n', at)) {
    words.replace(at, 1, " | ");
  }
  return words.empty() ? problem : problem + ": " + words;
}

}  // namespace orrery::server
