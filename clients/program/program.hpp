// What the client programs have in common as processes: flags, exit codes and stop signals.
#pragma once

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include <orrery/client/address.hpp>
#include <orrery/client/options.hpp>
#include <orrery/protocol/matches.hpp>
#include <orrery/protocol/printable.hpp>
#include <orrery/protocol/user_file.hpp>

#include "token_file.hpp"

namespace orrery::client {

/// From now on SIGINT and SIGTERM set the returned flag.
inline const std::atomic<bool>& catch_stop_signals() {
  static std::atomic<bool> stop{false};
  for (const int number : {SIGINT, SIGTERM}) {
    std::signal(number, [](int /*signal*/) { stop = true; });
  }
  return stop;
}

/// An empty name is usually an unset shell variable, and must not pass for the flag left out.
inline void add_file_option(CLI::App& app, const char* flag, std::string& path, const char* help) {
  app.add_option(flag, path, help)
      ->type_name("FILE")
      ->check(
          [](const std::string& text) -> std::string { return text.empty() ? "it is empty" : ""; });
}

/// Calls `take(text)` each time that the flag is given.
template <class Take>
CLI::Option* add_repeated_option(CLI::App& app, const char* flag, const char* shape,
                                 const std::string& help, Take take) {
  const auto take_each = [take](const std::vector<std::string>& texts) {
    std::ranges::for_each(texts, take);
  };
  return app.add_option_function<std::vector<std::string>>(flag, take_each, help)
      ->type_name(shape)
      ->allow_extra_args(false)
      ->take_all();
}

/// The server's address, and the flags for how to connect to it. A token is never on the command
/// line, where other users could read it.
inline void add_connection_options(CLI::App& app, Address& address, Options& options,
                                   TokenFile& token_file) {
  const auto read_address = [&address](const std::string& text) { address = Address::parse(text); };
  app.add_option_function<std::string>("server", read_address, "The server's client port")
      ->type_name("HOST:PORT")
      ->required();

  app.add_option("--world", options.world, "Which of the server's worlds; by default its first")
      ->type_name("NAME")
      ->check([](const std::string& name) -> std::string {
        return name.size() > protocol::max_text_bytes ? "it is too long" : "";
      });

  if (const char* token = std::getenv("ORRERY_TOKEN")) {
    options.token = protocol::trimmed(token);
  }
  const auto read_token = [&options, &token_file](const std::string& path) {
    options.token = token_file.read(path);
  };
  app.add_option_function<std::string>("--token-file", read_token,
                                       "Has the join token; by default that is $ORRERY_TOKEN")
      ->type_name("FILE");

  const auto trust = [&options](const std::string& file) {
    options.tls = protocol::TlsContext::for_client(file);
  };
  app.add_flag_callback(
      "--tls", [&options, trust] { options.tls ? void() : trust(""); },
      "Use TLS, and check the server's certificate");
  app.add_option_function<std::string>("--tls-ca", trust,
                                       "The same, trusting only these authorities")
      ->type_name("FILE");

  const auto choose = [&options](const std::string& name) {
    options.encoding = name == "plain" ? protocol::Encoding::plain : protocol::Encoding::packed;
  };
  app.add_option_function<std::string>("--encoding", choose, "How the server encodes blocks")
      ->check(CLI::IsMember({"plain", "packed"}))
      ->default_str("packed");
}

inline CLI::Option* add_queue_option(CLI::App& app, std::string& queue, const char* help) {
  return app.add_option("--queue", queue, help)
      ->type_name("NAME")
      ->check([](const std::string& name) -> std::string {
        return name.empty() || name.size() > protocol::max_key_bytes ? "it has 1 to 64 bytes" : "";
      });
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
