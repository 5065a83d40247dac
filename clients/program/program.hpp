// What the client programs have in common as processes: flags, exit codes and stop signals.
#pragma once

#include <atomic>
#include <csignal>
#include <iostream>
#include <string>

#include <CLI/CLI.hpp>

#include <orrery/client/address.hpp>
#include <orrery/protocol/block.hpp>
#include <orrery/protocol/printable.hpp>

namespace orrery::client {

/// From now on SIGINT and SIGTERM set the returned flag.
inline const std::atomic<bool>& catch_stop_signals() {
  static std::atomic<bool> stop{false};
  for (const int number : {SIGINT, SIGTERM}) {
    std::signal(number, [](int /*signal*/) { stop = true; });
  }
  return stop;
}

inline void add_server_argument(CLI::App& app, Address& address) {
  const auto read = [&address](const std::string& text) { address = Address::parse(text); };
  app.add_option_function<std::string>("server", read, "The server's client port")
      ->type_name("HOST:PORT")
      ->required();
}

inline void add_encoding_option(CLI::App& app, protocol::Encoding& encoding) {
  const auto choose = [&encoding](const std::string& name) {
    encoding = name == "plain" ? protocol::Encoding::plain : protocol::Encoding::packed;
  };
  app.add_option_function<std::string>("--encoding", choose, "How the server encodes blocks")
      ->check(CLI::IsMember({"plain", "packed"}))
      ->default_str("packed");
}

/// An empty name is usually an unset shell variable, and must not pass for the flag left out.
inline void add_file_option(CLI::App& app, const char* flag, std::string& path, const char* help) {
  app.add_option(flag, path, help)
      ->type_name("FILE")
      ->check(
          [](const std::string& text) -> std::string { return text.empty() ? "it is empty" : ""; });
}

/// `declare(app)` adds the flags, and `work()` returns the exit code. A bad flag, or any other
/// std::invalid_argument, gives one line on stderr and exit code 2; other exceptions give 1.
template <class Declare, class Work>
int run_program(const char* name, int argc, const char* const* argv, Declare declare, Work work) {
  const auto fail = [name](const std::string& message, int code) {
    std::cerr << name << ": " << protocol::printable(message) << '\n';
    return code;
  };
  try {
    CLI::App app("", name);
    app.set_version_flag("--version", ORRERY_VERSION);
    app.option_defaults()->take_last();
    declare(app);
    try {
      app.parse(argc, argv);
    } catch (const CLI::Success& request) {
      return app.exit(request);
    }
    return work();
  } catch (const CLI::ParseError& error) {
    return fail(std::string(error.what()) + " (see --help)", 2);
  } catch (const std::invalid_argument& error) {
    return fail(error.what(), 2);
  } catch (const std::exception& error) {
    return fail(error.what(), 1);
  }
}

}  // namespace orrery::client
