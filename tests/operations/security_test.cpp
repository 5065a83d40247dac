// TLS and join tokens, through the real programs.
#include <orrery/protocol/tls_stream.hpp>

#include "site.hpp"
#include "support/frames.hpp"

namespace orrery::test {
namespace {

using protocol::TlsContext;

class Tls : public testing::Test {
 protected:
  /// Makes NAME.crt, signed by itself, and NAME.key. Returns the flags that serve with them.
  [[nodiscard]] std::vector<std::string> certify(
      const std::string& name, const std::string& subject = "IP:127.0.0.1") const {
    const std::string stem = scratch.path(name);
    const std::string command =
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=" +
        name + " -addext subjectAltName=" + subject + " -out '" + stem + ".crt' -keyout '" + stem +
        ".key' 2>/dev/null";
    EXPECT_EQ(std::system(command.c_str()), 0);
    return {"--tls-cert", stem + ".crt", "--tls-key", stem + ".key"};
  }

  [[nodiscard]] client::Options trusting(const std::string& name,
                                         client::Options options = {}) const {
    options.tls = TlsContext::for_client(name.empty() ? "" : scratch.path(name + ".crt"));
    return options;
  }

  Scratch scratch;
};

TEST_F(Tls, APlayerPlaysAndTheOtherProgramsWatch) {
  std::vector<std::string> flags = certify("own");
  const Site site(flags);
  Client client = site.connect(trusting("own", player_in()));
  for (int count = 0; count < 20; ++count) {
    client.send({"Add"});
  }
  client.send({"Shout", {{"times", 20'000}}});
  EXPECT_EQ(tally_of(client), 20);
  output_of(
      {"orrery-viewer", site.address(), "--tls-ca", flags[1], "--dump", scratch.path("dump")});
  EXPECT_THAT(scratch.read("dump"), HasSubstr(R"("Tally": {"count": 20,)"));
  const std::string report = output_of(
      {"orrery-bots", site.address(), "--tls-ca", flags[1], "--count", "3", "--duration", "2"});
  EXPECT_EQ(Json::parse(report).at("connected"), 3);
}

TEST_F(Tls, TheHttpPortSpeaksItToo) {
  const Site site(certify("own"));
  EXPECT_THAT(site.err(), HasSubstr("for HTTP on https://"));
  const RawSocket socket = RawSocket::connect(site.http_port());
  protocol::TlsStream stream(TlsContext::for_client(scratch.path("own.crt")), "127.0.0.1");
  std::vector<std::byte> response;
  std::string unsent = request_text("GET /api/worlds");
  await("the response", [&] {
    stream.decrypt(bytes_of(socket.read_available()), response);
    if (stream.established()) {
      stream.encrypt(bytes_of(std::exchange(unsent, "")));
    }
    std::vector<std::byte> output;
    stream.take(output);
    socket.send(output);
    return stream.peer_closed();
  });
  const Reply reply({reinterpret_cast<const char*>(response.data()), response.size()});
  EXPECT_EQ(reply.json().at("worlds").at(0).at("name"), "game");
}

TEST_F(Tls, ACertificateThatIsUnknownOrForAnotherHostIsRefused) {
  const Site site(certify("own"));
  const Site impostor(certify("other", "DNS:elsewhere.example"));
  for (const char* trusted : {"", "other"}) {
    EXPECT_THROWS(static_cast<void>(site.connect(trusting(trusted))),
                  "its certificate will not do: self-signed");
  }
  EXPECT_THROWS(static_cast<void>(impostor.connect(trusting("other"))),
                "its certificate will not do: IP address mismatch");
  EXPECT_THROWS(Client({"localhost", impostor.port()}, "test", trusting("other")),
                "hostname mismatch");
}

TEST_F(Tls, APeerThatDiffersAboutUsingItIsToldSoAndTheServerGoesOn) {
  const Site secure(certify("own"));
  const Site plain;
  EXPECT_THROWS(static_cast<void>(secure.connect()), "TLS");
  secure.await_err("do both sides use TLS?");
  EXPECT_THROWS(static_cast<void>(plain.connect(trusting("own"))), "do both sides use TLS?");
  EXPECT_TRUE(secure.connect(trusting("own")).connected());
}

TEST_F(Tls, FilesThatWillNotDoAreNamedAtTheStart) {
  const std::string certificate = certify("own")[1];
  const std::string other_key = certify("other")[3];
  const auto complaint = [](const std::string& first, const std::string& second) {
    return complaint_of({"orrery-server", "run", "--tls-cert", first, "--tls-key", second});
  };
  EXPECT_THAT(complaint(certificate, other_key), HasSubstr("other.key: cannot use it"));
  EXPECT_THAT(complaint(scratch.path("none"), other_key),
              HasSubstr("none: cannot use it as a PEM certificate: No such file"));
  EXPECT_THAT(complaint_of({"orrery-server", "run", "--tls-cert", certificate}),
              HasSubstr("--tls-key"));
}

std::string mint(std::vector<std::string> flags) {
  flags.insert(flags.begin(), {"test-game-server", "token"});
  const std::string line = output_of(flags);
  return line.substr(0, line.find('\n'));
}

TEST(JoinTokens, OneThatTheProgramMintsLetsAPlayerInWithItsClaimsAndStaysOutOfTheLog) {
  const Scratch scratch;
  const std::string secret = "a secret that is long enough to be a key";
  const Site site(
      {"--token-secret-file", scratch.write("secret", "\xef\xbb\xbf" + secret + "\r\n")});
  const Variable same("ORRERY_TOKEN_SECRET", secret);
  EXPECT_THROWS(static_cast<void>(site.connect()), "needs a join token");
  client::Options options = player_in();
  options.token = mint({"--world", "another"});
  EXPECT_THROWS(static_cast<void>(site.connect(options)), "for another world");

  options.token = mint({"--subject", "ann", "--world", "game", "--claim", "level=7"});
  Client client = site.connect(options);
  await("its rank", [&] {
    client.poll(10ms);
    const auto own = client.replica().find(client.entity());
    return own && own->number("Rank", "level") == 7;
  });
  site.await_err("for another world");
  for (const std::string& hidden : {secret, options.token, client.resume_token(), admin_token}) {
    EXPECT_THAT(site.err(), testing::Not(HasSubstr(hidden)));
  }
}

TEST(JoinTokens, AMissingOrShortSecretIsRefused) {
  EXPECT_THAT(complaint_of({"orrery-server", "token"}), HasSubstr("needs the server's secret"));
  const Variable secret("ORRERY_TOKEN_SECRET", "short");
  EXPECT_THAT(complaint_of({"orrery-server", "run"}),
              HasSubstr("ORRERY_TOKEN_SECRET: a secret must have from 32"));
}

TEST(JoinTokens, AServiceThatOutrunsTheServerIsSlowedAndLosesNothing) {
  const Variable secret("ORRERY_TOKEN_SECRET", std::string(32, 's'));
  const Site site({"--service-rate", "40"});
  std::size_t answers = 0;
  Client feed = site.connect({.token = mint({"--role", "service"}),
                              .service = "feed",
                              .on_answer = [&](const protocol::Answer& answer) {
                                answers += answer.entity != 0 ? 1U : 0U;
                              }});
  for (int count = 0; count < 40; ++count) {
    feed.send({"Report", {{"key", "bus"}}, std::vector<std::byte>(protocol::max_service_data)});
  }
  EXPECT_GE(answers, 30U) << "sending must have waited";
  EXPECT_TRUE(feed.flush(1min));
  EXPECT_EQ(answers, 40U);
  EXPECT_EQ(feed.statistics().reconnections, 0U);
}

}  // namespace
}  // namespace orrery::test
