#include <gmock/gmock.h>

#include "network/http_exchange.hpp"
#include "support/frames.hpp"

namespace orrery::test {
namespace {

using namespace server;
using namespace std::chrono_literals;
using testing::EndsWith;
using testing::StartsWith;

class Http : public testing::Test {
 protected:
  // It arrives a byte at a time, which is the hardest way.
  std::string ask(std::string_view request) {
    HttpExchange exchange(state, now);
    for (std::size_t index = 0; index < request.size(); ++index) {
      exchange.receive(bytes_of(request.substr(index, 1)), now);
    }
    const auto output = exchange.output(now);
    return output.empty()
               ? ""
               : std::string(reinterpret_cast<const char*>(output[0].data()), output[0].size());
  }

  ServerState state;
  TimePoint now;
};

TEST_F(Http, HealthFailsWhenTicksStop) {
  EXPECT_THAT(ask("GET /healthz?x=1 HTTP/1.1\r\nHost: a\r\n\r\n"), StartsWith("HTTP/1.1 200"));
  now += 6s;
  EXPECT_THAT(ask("GET /healthz HTTP/1.0\r\n\r\n"), StartsWith("HTTP/1.1 503"));
}

TEST_F(Http, StatusIsJsonWhateverTheSceneIsCalled) {
  state.welcome.scene = "\"\xff";
  state.tick = 7;
  state.entities = 8;
  state.feed.join({});
  EXPECT_THAT(
      ask("GET /api/status HTTP/1.1\r\n\r\n"),
      testing::HasSubstr(
          R"({"scene":"\"�","tick":7,"tick_rate":0,"dropped_ticks":0,"entities":8,"clients":1,)"));
  EXPECT_THAT(ask("HEAD /api/status HTTP/1.1\r\n\r\n"), EndsWith("\r\n\r\n"));
}

TEST_F(Http, OtherRequestsGetTheirErrors) {
  EXPECT_THAT(ask("GET /nothing HTTP/1.1\r\n\r\n"), StartsWith("HTTP/1.1 404"));
  EXPECT_THAT(ask("POST /healthz HTTP/1.1\r\nContent-Length: 2\r\n\r\nhi"),
              StartsWith("HTTP/1.1 405"));
  EXPECT_THAT(ask("\x01garbage"), StartsWith("HTTP/1.1 400"));
  EXPECT_THAT(ask("GET /" + std::string(HttpRequest::max_bytes, 'a')), StartsWith("HTTP/1.1 431"));
}

TEST_F(Http, AnUnfinishedRequestGetsNoAnswerAndTimesOut) {
  EXPECT_EQ(ask("GET /healthz HTTP/1.1\r\n"), "");
  HttpExchange exchange(state, now);
  EXPECT_TRUE(exchange.check_deadlines(now + 4s));
  EXPECT_FALSE(exchange.check_deadlines(now + 5s));
}

}  // namespace
}  // namespace orrery::test
