#include "await_server.hpp"

#include <thread>

#include <fmt/core.h>

#include <orrery/client/client.hpp>

#include "connection.hpp"

namespace orrery::bots {
namespace {

constexpr std::chrono::milliseconds between_tries{200};

/// Why the server did not answer, or nothing if it did.
template <class GiveUp>
std::optional<std::string> knock(const Orders& orders, const GiveUp& give_up) {
  const client::Options options{.tls = orders.tls,
                                .token = orders.tokens.empty() ? "" : orders.tokens.front(),
                                .world = orders.world,
                                .views = {}};
  std::string problem = "no answer from " + orders.address.to_string();
  asio::io_context io;
  client::Connection connection(io, client::Session("orrery-bots", options),
                                [&](const std::string& why) { problem = why; });
  try {
    connection.open(orders.address, client::resolve(orders.address));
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

void await_server(const Orders& orders, const std::atomic<bool>& stop) {
  if (orders.patience == Seconds::zero()) {
    return;
  }
  const Clock::time_point start = Clock::now();
  const auto give_up = [&] { return stop || Clock::now() - start > orders.patience; };
  for (bool first = true;; first = false) {
    const std::optional<std::string> problem = knock(orders, give_up);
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
