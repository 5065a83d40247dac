#include <gmock/gmock.h>

#include "network/http_exchange.hpp"
#include "network/http_page.hpp"
#include "network/session.hpp"
#include "support/frames.hpp"

namespace orrery::test {
namespace {

using namespace server;
using namespace std::chrono_literals;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

TEST(WorldDirectory, TheFirstAnswersToAnyNameUntilItHasOneAndTheOrderAndCountsAreKept) {
  using enum WorldStatus::Stage;
  WorldDirectory worlds;
  worlds.put({});
  EXPECT_TRUE(worlds.find("any"));
  worlds.put({"first", running});
  EXPECT_FALSE(worlds.find("any"));
  for (const char* name : {"c", "b", "a"}) {
    worlds.put({name});
  }
  worlds.put({"c", failed});
  worlds.remove("b");
  EXPECT_FALSE(worlds.find("b"));
  EXPECT_EQ(worlds.find("").value_or(WorldStatus{}).name, "first");
  const auto named = [](const char* name) { return testing::Field(&WorldStatus::name, name); };
  EXPECT_THAT(worlds.all(), testing::ElementsAre(named("first"), named("c"), named("a")));
  for (const WorldStatus::Stage stage : {loading, running, failed}) {
    EXPECT_EQ(worlds.count(stage), 1U);
  }
}

class Http : public testing::Test {
 protected:
  // It arrives a byte at a time, which is the hardest way.
  std::string ask(std::string_view request) {
    const auto open = [this](TimePoint at) {
      return has_room ? std::make_unique<Session>(state, at) : nullptr;
    };
    handler = std::make_unique<HttpExchange>(worlds, options, Limits{}, open, now);
    for (std::size_t index = 0; index < request.size(); ++index) {
      handler->receive(bytes_of(request.substr(index, 1)), now);
    }
    if (auto successor = handler->successor()) {
      handler = std::move(successor);
    }
    return heard();
  }

  std::string ask(const std::string& line, const std::string& headers) {
    return ask(line + " HTTP/1.1\r\n" + headers + "\r\n\r\n");
  }

  std::string heard() {
    std::string text;
    for (auto output = handler->output(now); !output.empty(); output = handler->output(now)) {
      text.append(reinterpret_cast<const char*>(output[0].data()), output[0].size());
      handler->sent(output[0].size(), now);
    }
    return text;
  }

  std::string upgrade(const std::string& more = "") {
    return ask("GET /ws",
               "Host: localhost:7778\r\nConnection: Upgrade\r\nUpgrade: WebSocket\r\n"
               "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==" +
                   more);
  }

  /// Sends a short, masked WebSocket frame that starts with this byte, and returns what comes back.
  std::string send_frame(char first, std::string_view payload) {
    constexpr std::string_view mask = "mask";
    std::string frame{first, static_cast<char>(0x80 | payload.size())};
    frame += mask;
    for (std::size_t index = 0; index < payload.size(); ++index) {
      frame += static_cast<char>(payload[index] ^ mask[index % mask.size()]);
    }
    handler->receive(bytes_of(frame), now);
    return heard();
  }

  ServerState state{.name = "main", .feed = Feed()};
  WorldDirectory worlds{state};
  HttpOptions options{"writer", "reader", {"Game.example"}, {"https://shop.example"}};
  TimePoint now;
  bool has_room = true;
  std::unique_ptr<ConnectionHandler> handler;
};

TEST_F(Http, HealthFailsWhenTicksStop) {
  EXPECT_THAT(ask("GET /healthz?x=1 HTTP/1.1\r\nHost: a\r\n\r\n"), StartsWith("HTTP/1.1 200"));
  now += 6s;
  EXPECT_THAT(ask("GET /healthz HTTP/1.0\r\n\r\n"), StartsWith("HTTP/1.1 503"));
}

TEST_F(Http, LivenessAsksOnlyWhetherItTicks) {
  state.meters.update([](Readings& readings) { readings.trouble = "the disk is full"; });
  EXPECT_THAT(ask("GET /healthz", "Host: a"), StartsWith("HTTP/1.1 503"));
  EXPECT_THAT(ask("GET /livez", "Host: a"), StartsWith("HTTP/1.1 200"));
  now += 6s;
  EXPECT_THAT(ask("GET /livez", "Host: a"), EndsWith("the world has stopped ticking\n"));
}

TEST_F(Http, APeerThatWaitsWithItsBodyIsToldOnceToGoOn) {
  const std::string head = "Expect: 100-Continue\r\nContent-Length: 2";
  EXPECT_EQ(ask("POST /healthz", head), "HTTP/1.1 100 Continue\r\n\r\n");
  handler->receive(bytes_of("h"), now);
  EXPECT_EQ(heard(), "");
  handler->receive(bytes_of("i"), now);
  EXPECT_THAT(heard(), StartsWith("HTTP/1.1 405"));
  EXPECT_THAT(ask("POST /healthz HTTP/1.1\r\n" + head + "\r\n\r\nhi"),
              StartsWith("HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 405"));
  EXPECT_THAT(ask("POST /healthz", head + "000000"), StartsWith("HTTP/1.1 413"));
  EXPECT_EQ(ask("POST /healthz HTTP/1.0\r\n" + head + "\r\n\r\n"), "");
}

TEST_F(Http, AnAbsoluteTargetIsRoutedByItsPathAndJudgedByItsHost) {
  EXPECT_THAT(ask("GET HTTP://game.example:80/api/status?world=main", "Host: evil.example"),
              StartsWith("HTTP/1.1 200"));
  EXPECT_THAT(ask("GET http://evil.example/api/status", "Host: localhost"),
              StartsWith("HTTP/1.1 403"));
  EXPECT_EQ(ask("GET http://localhost?a=b", "Host: a"), ask("GET /", "Host: localhost"));
  EXPECT_THAT(ask("GET /livez?from=http://a/b", "Host: a"), StartsWith("HTTP/1.1 200"));
}

TEST_F(Http, StatusIsJsonWhateverTheSceneIsCalled) {
  state.welcome.scene = "\"\xff";
  state.tick = 7;
  state.entities = 8;
  state.feed.join(0, {});
  EXPECT_THAT(
      ask("GET /api/status HTTP/1.1\r\n\r\n"),
      HasSubstr(
          R"({"world":"main","scene":"\"�","tick":7,"tick_rate":0,"dropped_ticks":0,"entities":8,"clients":1,)"));
  EXPECT_THAT(ask("HEAD /api/status HTTP/1.1\r\n\r\n"), EndsWith("\r\n\r\n"));
}

TEST_F(Http, OtherRequestsGetTheirErrors) {
  EXPECT_THAT(ask("GET /nothing HTTP/1.1\r\n\r\n"), StartsWith("HTTP/1.1 404"));
  EXPECT_THAT(ask("GET /api/status?world=other HTTP/1.1\r\n\r\n"), StartsWith("HTTP/1.1 404"));
  EXPECT_THAT(ask("POST /healthz HTTP/1.1\r\nContent-Length: 2\r\n\r\nhi"),
              StartsWith("HTTP/1.1 405"));
  EXPECT_THAT(ask("\x01garbage"), StartsWith("HTTP/1.1 400"));
  EXPECT_THAT(ask("GET /" + std::string(HttpRequest::max_head_bytes, 'a')),
              StartsWith("HTTP/1.1 431"));
  EXPECT_THAT(ask("POST /api/entities", "Content-Length: 65537"), StartsWith("HTTP/1.1 413"));
  EXPECT_THAT(ask("POST /api/entities HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n10001\r\n" +
                  std::string(Limits().http_body_bytes + 1, ' ')),
              StartsWith("HTTP/1.1 413"));
}

TEST_F(Http, AnUnfinishedRequestGetsNoAnswerAndTimesOut) {
  EXPECT_EQ(ask("GET /healthz HTTP/1.1\r\n"), "");
  EXPECT_TRUE(handler->check_deadlines(now + 4s));
  EXPECT_FALSE(handler->check_deadlines(now + 5s));
}

TEST_F(Http, TheRootIsThePageOrSaysWhyThereIsNone) {
  EXPECT_THAT(ask("GET / HTTP/1.1\r\n\r\n"),
              HasSubstr(page_files().empty() ? "without Node.js" : "default-src 'self'"));
}

TEST_F(Http, OnlyAddressesAndListedNamesPassAsHost) {
  for (const std::string host :
       {"localhost", "127.0.0.1:7778", "[::1]:80", "[::1]", "game.EXAMPLE:1"}) {
    EXPECT_THAT(ask("GET /api/status", "Host: " + host), StartsWith("HTTP/1.1 200")) << host;
  }
  for (const std::string host : {"other.example", "127.0.0.1.example", "localhost.example:80", "",
                                 "localhost\r\nHost: other.example"}) {
    EXPECT_THAT(ask("GET /api/status", "Host: " + host), HasSubstr("--allow-host")) << host;
  }
}

TEST_F(Http, AnotherSitesPageIsRefusedEvenWithTheToken) {
  const std::string headers = "Authorization: Bearer writer\r\nHost: localhost:7778\r\nOrigin: ";
  for (const std::string origin : {"http://localhost:1", "null", "https://shop.example"}) {
    EXPECT_THAT(ask("POST /api/pause", headers + origin), StartsWith("HTTP/1.1 403")) << origin;
  }
  EXPECT_EQ(state.admin_queue.take(), nullptr);
  ask("POST /api/pause", headers + "http://localhost:7778");
  EXPECT_NE(state.admin_queue.take(), nullptr);
}

TEST_F(Http, TheAdminApiNeedsATokenAndTheSecondOnlyReads) {
  for (const std::string header : {"Accept: */*", "Authorization: Bearer write",
                                   "Authorization: Bearer ", "Authorization: writer"}) {
    EXPECT_THAT(ask("GET /api/systems", header), StartsWith("HTTP/1.1 401")) << header;
  }
  EXPECT_THAT(ask("DELETE /api/entities/1", "Authorization: Bearer reader"),
              StartsWith("HTTP/1.1 403"));
  EXPECT_EQ(state.admin_queue.take(), nullptr);
  ask("GET /api/systems", "Authorization: bearer reader");
  EXPECT_FALSE(state.admin_queue.take()->request().may_write);
}

TEST_F(Http, AnAdminRequestIsAnsweredOnceTheTickThreadHasDoneIt) {
  EXPECT_EQ(ask("PATCH /api/systems/a%20b?x=1+2%2&y HTTP/1.1\r\nAuthorization: Bearer writer\r\n"
                "Content-Length: 2\r\n\r\n{}"),
            "");
  const auto task = state.admin_queue.take();
  EXPECT_EQ(task->request().path, "systems/a b");
  EXPECT_EQ(task->request().parameters, (QueryParameters{{"x", "1 2%2"}, {"y", ""}}));
  EXPECT_EQ(task->request().body, "{}");
  EXPECT_TRUE(handler->check_deadlines(now + 10s));
  EXPECT_EQ(heard(), "");
  task->finish({200, "[7]"});
  EXPECT_THAT(heard(), EndsWith("[7]\n"));
}

TEST_F(Http, AnAdminRequestThatWaitsTooLongIsNeverCarriedOut) {
  ask("POST /api/pause", "Authorization: Bearer writer");
  handler->check_deadlines(now + 5s);
  EXPECT_THAT(heard(), StartsWith("HTTP/1.1 503"));
  EXPECT_EQ(state.admin_queue.take(), nullptr);
}

TEST_F(Http, TheQueueOfAdminRequestsIsBounded) {
  for (std::size_t count = 0; count < AdminQueue::max_waiting; ++count) {
    ASSERT_EQ(ask("GET /api/ticks", "Authorization: Bearer reader"), "");
  }
  EXPECT_THAT(ask("GET /api/ticks", "Authorization: Bearer reader"), StartsWith("HTTP/1.1 503"));
}

TEST_F(Http, AWebSocketOpensForOurOwnPageOrAListedOneIfThereIsRoom) {
  EXPECT_THAT(upgrade(), HasSubstr("Sec-WebSocket-Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=\r\n"));
  EXPECT_THAT(upgrade("\r\nOrigin: https://shop.example"), StartsWith("HTTP/1.1 101"));
  EXPECT_THAT(upgrade("\r\nOrigin: https://other.example"), StartsWith("HTTP/1.1 403"));
  EXPECT_THAT(ask("GET /ws HTTP/1.1\r\n\r\n"), StartsWith("HTTP/1.1 426"));
  has_room = false;
  EXPECT_THAT(upgrade(), StartsWith("HTTP/1.1 503"));
}

TEST_F(Http, AWebSocketCarriesFramesHoweverItsMessagesCutThem) {
  state.welcome.scene = "carried";
  upgrade();
  const protocol::Frame frame = protocol::encode(protocol::Hello{});
  const std::string hello(reinterpret_cast<const char*>(frame.data()), frame.size());
  EXPECT_EQ(send_frame('\x02', hello.substr(0, 3)), "");
  EXPECT_EQ(send_frame('\x89', "hi"), "\x8a\x02hi");
  EXPECT_EQ(send_frame('\x80', hello.substr(3, 97)), "");
  EXPECT_THAT(send_frame('\x82', hello.substr(100)),
              testing::AllOf(StartsWith("\x82"), HasSubstr("carried")));
  EXPECT_EQ(state.feed.clients(), 1U);

  EXPECT_THAT(send_frame('\x88', "\x03\xe8"), StartsWith("\x88"));
  EXPECT_TRUE(handler->ending());
  EXPECT_EQ(handler->complaint(), "");
  EXPECT_EQ(state.feed.clients(), 0U);
}

TEST_F(Http, AWebSocketThatSendsTextOrNoMaskIsClosed) {
  upgrade();
  EXPECT_EQ(send_frame('\x81', "hello"), "\x88\x02\x03\xeb");
  EXPECT_THAT(handler->complaint(), HasSubstr("text"));
  upgrade();
  handler->receive(bytes_of("\x82\x01x"), now);
  EXPECT_EQ(heard(), "\x88\x02\x03\xea");
  EXPECT_TRUE(handler->ending());
}

TEST_F(Http, AWebSocketsGoodbyeComesBeforeItsClose) {
  upgrade();
  handler->shut_down(now);
  EXPECT_THAT(heard(), testing::AllOf(HasSubstr("shutting down"), EndsWith("\x88\x02\x03\xe8")));
}

TEST_F(Http, AWebSocketThatPingsAndNeverReadsIsNoLongerReadFrom) {
  upgrade();
  for (int count = 0; count < 100 && handler->wants_input(); ++count) {
    handler->receive(bytes_of("\x89\x80mask"), now);
  }
  EXPECT_FALSE(handler->wants_input());
  heard();
  EXPECT_TRUE(handler->wants_input());
}

}  // namespace
}  // namespace orrery::test
