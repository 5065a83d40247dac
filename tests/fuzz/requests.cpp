// Requests on the HTTP port, one to a piece, with the admin's token. A piece that has no blank line
// is "METHOD TARGET", a new line and a body, and gets its headers here. Each piece also goes to the
// parsers of what proxies send.
#include <orrery/ecs/error.hpp>

#include "network/http_exchange.hpp"
#include "network/proxy.hpp"
#include "network/session.hpp"
#include "served_game.hpp"
#include "support/frames.hpp"
#include "target.hpp"

namespace orrery::fuzz {
namespace {

std::string with_headers(std::string_view piece) {
  if (piece.find("\r\n\r\n") != std::string_view::npos) {
    return std::string(piece);
  }
  const std::string line(piece.substr(0, piece.find('\n')));
  const std::string body(piece.substr(line.size()));
  return line + " HTTP/1.1\r\nAuthorization: Bearer the-token-of-the-admin\r\nContent-Length: " +
         std::to_string(body.size()) + "\r\n\r\n" + body;
}

void read_as_from_a_proxy(std::string_view piece) {
  server::ProxyHandler([](const auto& /*client*/) { return nullptr; }, {})
      .receive(test::bytes_of(piece), {});
  const server::AddressRange everyone{.bits = 0};
  static_cast<void>(server::forwarded_for(piece, {}, {&everyone, 1}));
}

bool answer_requests(std::string_view input) try {
  ServedGame game;
  server::WorldDirectory worlds(game.host.state());
  const server::HttpOptions options{.admin_token = "the-token-of-the-admin"};
  const auto open = [&](server::TimePoint now) {
    return std::make_unique<server::Session>(game.host.state(), now, &game.verifier);
  };
  std::unique_ptr<server::ConnectionHandler> web_socket;
  bool all_granted = true;
  for (const std::string_view piece : split_pieces(input)) {
    read_as_from_a_proxy(piece);
    if (web_socket) {
      web_socket->receive(test::bytes_of(piece), game.now);
      game.tick(*web_socket);
      continue;
    }
    server::HttpExchange exchange(worlds, options, {}, open, game.now);
    exchange.receive(test::bytes_of(with_headers(piece)), game.now);
    web_socket = exchange.successor();
    all_granted = (web_socket || game.tick(exchange).starts_with("HTTP/1.1 2")) && all_granted;
  }
  return all_granted;
} catch (const Error& error) {
  if (!std::string_view(error.what()).ends_with("sabotage")) {
    throw;
  }
  return false;
}

Inputs request_seeds() {
  const protocol::Frame hello = protocol::encode(protocol::Hello{});
  const std::string masked = std::string{'\x82', static_cast<char>(0x80U | hello.size())} +
                             std::string(4, '\0') +
                             std::string(reinterpret_cast<const char*>(hello.data()), hello.size());
  const std::string create = "POST /api/entities\n";
  const std::string patch = "PATCH /api/entities/4294967298\n";
  const std::string upgrade =
      "GET /ws HTTP/1.1\r\nHost: localhost:1\r\nOrigin: http://localhost:1\r\n"
      "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Key: a\r\n"
      "Sec-WebSocket-Version: 13\r\n\r\n";
  return {
      join_pieces(Inputs{"GET /api/schema", "GET /api/systems", "GET /api/archetypes?from=1",
                         "GET /api/entities?with=Position,Tally&without=Prefab&limit=2",
                         "GET /api/entities?text=%61&index=3", "GET /api/ticks", "GET /metrics",
                         "GET /api/status", "GET /api/worlds"}),
      join_pieces(Inputs{
          create + R"({"Badge": {"name": "a"}, "GrantedView": [{"x": 1}], "Seat": {"teams": "3"}})",
          patch + R"({"Tally": null, "Parent": {"entity": "4294967300"}, "Linked": {"0": null}})",
          "POST /api/entities/4294967296/copy", "GET /api/entities/4294967298",
          "DELETE /api/entities/4294967300", "POST /api/pause",
          "PATCH /api/systems/push\n{\"enabled\": false}", "POST /api/step", "POST /api/resume"}),
      join_pieces(Inputs{upgrade, masked})};
}

}  // namespace

const Target requests{"requests", answer_requests, request_seeds};

}  // namespace orrery::fuzz
