// What a watching server passes on to the program that takes its place, in the same process.
#pragma once

#include <atomic>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "network/network.hpp"

namespace orrery::server {

struct Handover {
  /// It is private, and is removed when the server ends.
  std::filesystem::path folder{};
  /// Where new versions of the program appear.
  std::string program{};
  /// Of the version that runs.
  std::string program_sha256{};
  std::string data_directory{};
  ListeningSockets sockets{};
  std::string made_up_token{};
  std::set<std::string> paused_worlds{};
  bool draining = false;
};

/// Nothing unless this program has taken another's place. If it has, signals have been waiting, so
/// catch them first. No other thread may use the environment meanwhile.
std::optional<Handover> take_handover();

/// Runs the program in place of this one, with no other descriptor than the sockets and the
/// standard three. It returns if `stop` is set, and otherwise only with the reason for a failure.
std::string hand_over(const Handover& handover, const std::vector<std::string>& arguments,
                      const std::atomic<bool>& stop);

/// This process's environment with one more variable, which is NAME=VALUE.
std::vector<std::string> environment_with(const std::string& variable);
/// As exec takes them. They point into the strings.
std::vector<char*> c_strings(const std::vector<std::string>& strings);

}  // namespace orrery::server
