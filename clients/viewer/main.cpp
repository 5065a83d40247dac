#include <unistd.h>

#include <orrery/client/client.hpp>
#include <orrery/client/matches.hpp>

#include "live_view.hpp"
#include "program.hpp"

namespace {

using namespace orrery::client;

void dump_world(Client& client, const std::string& path) {
  const orrery::protocol::Extent& world = client.server().extent;
  const double reach = std::max({-world.min_x, -world.min_z, world.max_x, world.max_z});
  if (2 * reach > client.server().max_view) {
    throw std::runtime_error("the server's --max-view is too small to see the whole world");
  }
  constexpr std::chrono::seconds patience{120};
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!client.poll(std::chrono::seconds(1)) || !client.in_step()) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw std::runtime_error("the whole world never stood at one tick in " +
                               std::to_string(patience.count()) +
                               " s: the link is too slow for it");
    }
  }
  client.replica().dump(path);
}

void show_until_the_end(const Address& address, const Options& options, const TokenFile& token_file,
                        bool play) {
  try {
    orrery::viewer::show_live(address, options, token_file, play, catch_stop_signals());
  } catch (const MatchFinished& end) {
    std::cout << "match ended: " << orrery::protocol::printable(end.reason()) << '\n';
  }
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): run_program catches what the lambdas throw.
int main(int argc, char** argv) {
  Address address;
  Options options;
  TokenFile token_file;
  std::string dump;
  bool play = false;
  const auto declare = [&](CLI::App& app) {
    app.description("Shows a running simulation from above, in the terminal.");
    add_connection_options(app, address, options, token_file);
    add_file_option(app, "--dump", dump,
                    "Write the whole world at one tick as JSON Lines, and exit");
    app.add_flag("--play", play, "Join as a player")->excludes("--dump");
    add_queue_option(app, options.queue, "Wait in this queue for a match, and play in it")
        ->excludes("--dump");
  };
  return run_program("orrery-viewer", argc, argv, declare, [&] {
    if (!dump.empty()) {
      Client client(address, "orrery-viewer", options);
      dump_world(client, dump);
    } else if (isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0) {
      show_until_the_end(address, options, token_file, play || !options.queue.empty());
    } else {
      throw std::invalid_argument("the live view needs a terminal; without one, use --dump FILE");
    }
    return 0;
  });
}
