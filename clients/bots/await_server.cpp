#include "await_server.hpp"

#include <thread>

#include <fmt/format.h>

#include <orrery/client/client.hpp>

#include "connection.hpp"

namespace orrery::bots {
namespace {

constexpr std::chrono::milliseconds between_tries{200};

/// Why the server did not answer, or nothing if it did.
template <class GiveUp>
std::optional<std::string> knock(const RunOptions& run_options, const GiveUp& give_up) {
  const client::Options options{.tls = run_options.tls,
                                .token = Tokens(run_options.tokens).current_for(1),
                                .world = run_options.world,
                                .views = {}};
  std::string problem = "no answer from " + run_options.address.to_string();
  asio::io_context io;
  client::Connection connection(io, client::Session("orrery-bots", options),
                                [&](const std::string& why) { problem = why; });
  try {
    connection.open(run_options.address, client::resolve(run_options.address));
  } catch (const client::ConnectionError& error) {
    return error.what();
  }
  const auto answered = [&] { return connection.session().welcomed() || connection.refused(); };
  do {
    io.run_for(between_tries);
  } while (!answered() && !io.stopped() && !give_up());
  return answered() ? std::nullopt : std::optional(problem);
}

}  // namespace

void await_server(const RunOptions& run_options, const std::atomic<bool>& stop) {
  if (run_options.patience == Seconds::zero()) {
    return;
  }
  const Clock::time_point start = Clock::now();
  const auto give_up = [&] { return stop || Clock::now() - start > run_options.patience; };
  for (bool first = true;; first = false) {
    const std::optional<std::string> problem = knock(run_options, give_up);
    if (!problem) {
      return;
    }
    if (give_up()) {
      throw std::runtime_error(fmt::format("gave up waiting after {:.0f} s: {}",
                                           Seconds(Clock::now() - start).count(), *problem));
    }
    if (first) {
      fmt::print(stderr, "waiting for the server to come up\n");
    }
    std::this_thread::sleep_for(between_tries);
  }
}

}  // namespace orrery::bots
