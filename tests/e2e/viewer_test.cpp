// The terminal viewer against a live server, with a terminal of its own.
#include <array>
#include <cstdlib>

#include <fcntl.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <orrery/client/client.hpp>

#include "e2e/process.hpp"

namespace orrery::test {
namespace {

class TerminalViewer : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_TRUE(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    setenv("TERM", "xterm-256color", 1);
    setenv("LC_ALL", "C.UTF-8", 1);
    setenv("COLUMNS", "160", 1);
    setenv("LINES", "30", 1);
  }
  void TearDown() override { close(terminal); }

  [[nodiscard]] Process start(const Server& server) const {
    return Process({"orrery-viewer", server.address()}, ptsname(terminal));
  }

  void press(std::string_view keys) {
    read_screen();
    screen.clear();
    ASSERT_EQ(write(terminal, keys.data(), keys.size()), std::ssize(keys));
  }

  /// Returns whether there was anything. The viewer waits while nobody reads.
  bool read_screen() {
    const std::size_t before = screen.size();
    std::array<char, 4096> buffer{};
    for (ssize_t size = 0; (size = read(terminal, buffer.data(), buffer.size())) > 0;) {
      screen.append(buffer.data(), static_cast<std::size_t>(size));
    }
    return screen.size() != before;
  }

  /// Curses sends only what differs, so this keeps asking for the whole screen.
  void await_on_screen(const std::string& part) {
    await(part + " on the screen", [&] {
      return read_screen() && write(terminal, "\f", 1) == 1 &&
             screen.find(part) != std::string::npos;
    });
  }

  void quit(Process& viewer) {
    press("q");
    await("the terminal to be given back", [&] {
      read_screen();
      return screen.find("\x1b[?1049l") != std::string::npos;
    });
    EXPECT_EQ(viewer.wait(), 0) << viewer.err();
  }

  int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
  std::string screen;
};

TEST_F(TerminalViewer, ItDrawsInColourAndGetsOnlyWhatItShows) {
  const Server server;
  Process viewer = start(server);
  for (const char* part : {"kB/s", "▲", "\x1b[38;5;214m"}) {
    await_on_screen(part);
  }
  press("f");
  await_on_screen("| 5500 entities");
  await_on_screen("·");
  press(std::string(200, 'l'));
  await_on_screen("| 0 entities");
  quit(viewer);
}

TEST_F(TerminalViewer, AClickOrAKeySelectsAnEntityAndListsItsFields) {
  const Server server({"hello-cube"});
  Process viewer = start(server);
  await_on_screen("■");
  for (const char* keys : {"\n", "\t", "\x1b[<0;5;5M\x1b[<0;5;5m"}) {
    press(keys);
    await_on_screen("entity 4294967");
    await_on_screen("Rotation");
    press("\x1b");
    await_on_screen("enter select");
  }
  quit(viewer);
}

TEST_F(TerminalViewer, AWorldWithNoPlayersSaysSoAndIsStillShown) {
  const Server server({"hello-cube"});
  Process viewer = start(server);
  await_on_screen("■");
  press("p");
  await_on_screen("takes no players");
  await_on_screen("■");
  quit(viewer);
}

TEST_F(TerminalViewer, ItJoinsSteersAndLeaves) {
  const Server server({"--set", "heroes=1", "--set", "targets=10"});
  client::Client watcher(client::Address::parse(server.address()), "test");
  const auto hero_z = [&] {
    read_screen();
    watcher.poll({});
    std::optional<double> z;
    watcher.replica().each([&](client::EntityView entity) {
      z = entity.has("Name") ? entity.number("Position", "z") : z;
    });
    return z;
  };
  Process viewer = start(server);
  await_on_screen("p play");
  press("p");
  await_on_screen("Score");
  await("the hero", [&] { return hero_z().has_value(); });
  const double start = hero_z().value();
  press("w");
  await("it to go up the screen", [&] { return hero_z().value() < start - 2; });
  press("s");
  await("it to go down", [&] { return hero_z().value() > start; });
  quit(viewer);
  await("it to leave", [&] { return !hero_z(); });
}

}  // namespace
}  // namespace orrery::test
