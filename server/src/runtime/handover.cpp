#include "runtime/handover.hpp"

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include <fcntl.h>
#include <unistd.h>

#include "base/json.hpp"

namespace orrery::server {
namespace {

// The variable names the folder, and the file there has the rest. A later release reads this one's,
// so keys may only be added.
constexpr const char* handover_variable = "ORRERY_HANDOVER";
constexpr std::string_view handover_file = "handover";

// Between the exec and the new program's handlers, one of these would end the process.
void hold_signals(bool held) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    sigaddset(&signals, number);
  }
  pthread_sigmask(held ? SIG_BLOCK : SIG_UNBLOCK, &signals, nullptr);
}

void keep_only(ListeningSockets sockets) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
    if (const int number = std::stoi(entry.path().filename()); number > STDERR_FILENO) {
      const bool kept =
          number == sockets.clients || number == sockets.http || number == sockets.datagrams;
      fcntl(number, F_SETFD, kept ? 0 : FD_CLOEXEC);
    }
  }
}

// It is CBOR, because a path need not be UTF-8.
bool write_handover(const Handover& handover) {
  std::ofstream file(handover.folder / handover_file, std::ios::binary);
  Json::to_cbor({{"program", handover.program},
                 {"program_sha256", handover.program_sha256},
                 {"data_directory", handover.data_directory},
                 {"client_socket", handover.sockets.clients},
                 {"http_socket", handover.sockets.http},
                 {"datagram_socket", handover.sockets.datagrams},
                 {"made_up_token", handover.made_up_token},
                 {"paused_worlds", handover.paused_worlds},
                 {"draining", handover.draining}},
                file);
  return file.flush().good();
}

}  // namespace

std::optional<Handover> take_handover() {
  const char* variable = std::getenv(handover_variable);
  if (variable == nullptr) {
    return std::nullopt;
  }
  const std::filesystem::path folder = variable;
  unsetenv(handover_variable);
  hold_signals(false);
  const Json json = Json::from_cbor(std::ifstream(folder / handover_file, std::ios::binary));
  return Handover{
      folder,
      json.at("program"),
      json.at("program_sha256"),
      json.at("data_directory"),
      {json.at("client_socket"), json.at("http_socket"), json.value("datagram_socket", -1)},
      json.at("made_up_token"),
      json.at("paused_worlds"),
      json.value("draining", false)};
}

std::string hand_over(const Handover& handover, const std::vector<std::string>& arguments,
                      const std::atomic<bool>& stop) {
  if (!write_handover(handover)) {
    return "cannot write to " + handover.folder.string();
  }
  const std::vector<std::string> environment =
      environment_with(handover_variable + ('=' + handover.folder.string()));
  keep_only(handover.sockets);
  std::ignore = std::fflush(nullptr);
  hold_signals(true);
  if (!stop) {
    execve(handover.program.c_str(), c_strings(arguments).data(), c_strings(environment).data());
  }
  const int error = errno;
  hold_signals(false);
  return "cannot start " + handover.program + ": " + std::generic_category().message(error);
}

std::vector<std::string> environment_with(const std::string& variable) {
  std::vector<std::string> variables{variable};
  for (char* const* own = environ; *own != nullptr; ++own) {
    variables.emplace_back(*own);
  }
  return variables;
}

std::vector<char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) {
    pointers.push_back(const_cast<char*>(text.c_str()));
  }
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace orrery::server
