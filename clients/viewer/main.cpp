#include <unistd.h>

#include <orrery/client/client.hpp>

#include "live_view.hpp"
#include "program.hpp"

int main(int argc, char** argv) {
  using namespace orrery::client;
  Address address;
  std::string dump;
  const auto declare = [&](CLI::App& app) {
    app.description("Shows a running simulation from above, in the terminal.");
    add_server_argument(app, address);
    app.add_option("--encoding", "How the server encodes blocks")->check(CLI::IsMember({"plain"}));
    add_file_option(app, "--dump", dump,
                    "Write the whole world at one tick as JSON Lines, and exit");
  };
  return run_program("orrery-viewer", argc, argv, declare, [&] {
    Client client(address, "orrery-viewer");
    if (!dump.empty()) {
      while (!client.poll(std::chrono::seconds(1))) {
      }
      client.replica().dump(dump);
    } else if (isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0) {
      orrery::viewer::show_live(client, catch_stop_signals());
    } else {
      throw std::invalid_argument("the live view needs a terminal; without one, use --dump FILE");
    }
    return 0;
  });
}
