// The Agones client, against a mock of the sidecar.
#include "runtime/agones.hpp"

#include <atomic>
#include <csignal>
#include <cstdlib>

#include <gmock/gmock.h>

#include "base/log.hpp"
#include "e2e/process.hpp"
#include "e2e/raw_socket.hpp"

namespace orrery::server {
namespace {

using test::RawSocket;
using testing::HasSubstr;

constexpr std::chrono::milliseconds quick_period{20};

/// Connections to it are refused until it listens. The test's own thread answers them.
class Sidecar : public testing::Test {
 protected:
  void TearDown() override { unsetenv("AGONES_SDK_HTTP_PORT"); }

  void advertise() const {
    setenv("AGONES_SDK_HTTP_PORT", std::to_string(socket.port()).c_str(), 1);
  }

  /// Takes the next request, and returns its path.
  std::string answer(std::string_view response = "HTTP/1.1 200 OK\r\n\r\n") {
    const RawSocket peer = socket.accept();
    std::string request;
    test::await("a request with the body {}", [&] {
      request += peer.read_available();
      return request.ends_with("\r\n\r\n{}");
    });
    EXPECT_THAT(request, testing::StartsWith("POST /"));
    EXPECT_THAT(request, HasSubstr("\r\nContent-Type: application/json\r\nContent-Length: 2\r\n"));
    peer.send(response);
    return request.substr(5, request.find(" HTTP/1.1\r\n") - 5);
  }

  std::string answer_past_health() {
    std::string path = answer();
    for (int tries = 0; path == "/health" && tries < 100; ++tries) {
      path = answer();
    }
    return path;
  }

  void start() {
    const auto pulse = [this] {
      ++periods;
      return TimePoint(Clock::duration(ticks.load()));
    };
    agones = std::make_unique<Agones>(socket.port(), Agones::Hooks{pulse}, log, quick_period);
    agones->set_loaded();
  }

  void let_periods_pass() {
    test::await("three periods", [this, then = periods.load()] { return periods > then + 3; });
  }

  [[nodiscard]] std::jthread stop() {
    return std::jthread([this] { agones.reset(); });
  }

  RawSocket socket = RawSocket::reserve_port();
  std::atomic<int> ticks{0};
  std::atomic<int> periods{0};
  Log log;
  std::unique_ptr<Agones> agones;
};

TEST_F(Sidecar, HearsOfHealthOnlyWhileTicksAdvance) {
  socket.listen();
  start();
  EXPECT_EQ(answer(), "/ready");
  EXPECT_EQ(answer(), "/health");
  let_periods_pass();
  ++ticks;
  EXPECT_EQ(answer(), "/health");
  let_periods_pass();
  const std::jthread stopping = stop();
  EXPECT_EQ(answer(), "/shutdown");
}

TEST_F(Sidecar, IsAskedAgainUntilItIsUpAndAccepts) {
  start();
  let_periods_pass();
  socket.listen();
  EXPECT_EQ(answer("HTTP/1.1 503 Service Unavailable\r\n\r\n"), "/ready");
  EXPECT_EQ(answer("not HTTP 200\n"), "/ready");
  EXPECT_EQ(answer(""), "/ready");
  EXPECT_EQ(answer(), "/ready");
  let_periods_pass();
  const std::jthread stopping = stop();
  EXPECT_EQ(answer("HTTP/1.1 500 Internal Server Error\r\n\r\n"), "/shutdown");
  EXPECT_EQ(answer(), "/shutdown");
}

TEST_F(Sidecar, ThatNeverAnswersIsGivenUpOn) {
  socket.listen();
  start();
  const RawSocket ignored = socket.accept();
  EXPECT_THAT(ignored.read_to_end(), HasSubstr("POST /ready"));
  EXPECT_EQ(answer(), "/health");
  EXPECT_EQ(answer(), "/ready");
  const std::jthread stopping = stop();
  EXPECT_EQ(answer(), "/shutdown");
}

TEST_F(Sidecar, FollowsARealServerFromReadyToShutdown) {
  advertise();
  socket.listen();
  test::Server server({"hello-cube"});
  EXPECT_EQ(answer(), "/ready");
  EXPECT_EQ(answer(), "/health");
  EXPECT_EQ(answer(), "/health");
  server.signal(SIGTERM);
  EXPECT_EQ(answer_past_health(), "/shutdown");
  EXPECT_EQ(server.wait(), 0);
}

TEST_F(Sidecar, ThatIsMissingStopsNeitherTheServerNorItsExit) {
  advertise();
  const test::Server server({"hello-cube"});
  server.await_err("Agones did not take /ready");
  test::await("ticks", [&] { return server.status("tick") > 5; });
}

TEST_F(Sidecar, MustHaveAPort) {
  for (const char* port : {"0", "65536", "93x", "-1"}) {
    setenv("AGONES_SDK_HTTP_PORT", port, 1);
    test::Process server({"orrery-server", "run", "hello-cube", "--port", "0", "--http-port", "0"});
    EXPECT_EQ(server.wait(), 2);
    EXPECT_THAT(server.err(), HasSubstr("AGONES_SDK_HTTP_PORT"));
  }
}

}  // namespace
}  // namespace orrery::server
