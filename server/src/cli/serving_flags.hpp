// The flags of the commands that listen: ports, limits, secrets, TLS, players and saving.
#pragma once

#include "cli/command_line.hpp"
#include "cli/flag_kinds.hpp"

namespace orrery::server {

/// The command line must outlive it.
class ServingFlags {
 public:
  explicit ServingFlags(CommandLine& line) : line_(&line) {}

  /// For `run` and `replay`.
  void add_listening(CLI::App& command);
  void add_token_secret(CLI::App& command);

  /// Reads the files and the variables that the parsed command names. Throws InputError.
  void read_secrets(const CLI::App& command) const;

 private:
  void add_security(CLI::App& command);
  void add_token_rules(CLI::App& command);

  CommandLine* line_;
};

void add_play_flags(CLI::App& run, ServeOptions& options);
void add_save_flags(CLI::App& run, CommandLine& line);
void add_watch_flags(CLI::App& run, WatchOptions& options);
void add_upgrade_flags(CLI::App& app, OpenOptions& options);

}  // namespace orrery::server
