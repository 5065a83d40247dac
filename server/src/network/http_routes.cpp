#include "network/http_routes.hpp"

#include <nlohmann/json.hpp>

namespace orrery::server {
namespace {

constexpr std::chrono::seconds unhealthy_after{5};

struct Response {
  std::string status;
  std::string body;
  std::string type = "text/plain; charset=utf-8";
  std::string extra_headers{};
};

Response health(const ServerState& state, TimePoint now) {
  if (now - state.last_tick_at.load() > unhealthy_after) {
    return {"503 Service Unavailable", "the world has stopped ticking\n"};
  }
  return {"200 OK", "ok\n"};
}

Response status(const ServerState& state) {
  const nlohmann::ordered_json body{
      {"scene", state.welcome.scene},          {"tick", state.tick.load()},
      {"tick_rate", state.welcome.tick_rate},  {"dropped_ticks", state.dropped_ticks.load()},
      {"entities", state.entities.load()},     {"clients", state.feed.clients()},
      {"bytes_sent", state.bytes_sent.load()},
  };
  return {"200 OK", body.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n",
          "application/json"};
}

Response route(const HttpRequest& request, const ServerState& state, TimePoint now) {
  if (request.state() == HttpRequest::State::too_large) {
    return {
        "431 Request Header Fields Too Large",
        "a request's head may have at most " + std::to_string(HttpRequest::max_bytes) + " bytes\n"};
  }
  if (request.state() != HttpRequest::State::complete) {
    return {"400 Bad Request", "this port speaks HTTP\n"};
  }
  const std::string_view path = request.path();
  if (path != "/healthz" && path != "/api/status") {
    return {"404 Not Found", "the routes are /healthz and /api/status\n"};
  }
  if (request.method() != "GET" && request.method() != "HEAD") {
    return {.status = "405 Method Not Allowed",
            .body = "use GET\n",
            .extra_headers = "Allow: GET, HEAD\r\n"};
  }
  return path == "/healthz" ? health(state, now) : status(state);
}

}  // namespace

std::string respond(const HttpRequest& request, const ServerState& state, TimePoint now) {
  const Response response = route(request, state, now);
  return "HTTP/1.1 " + response.status + "\r\nContent-Type: " + response.type +
         "\r\nContent-Length: " + std::to_string(response.body.size()) +
         "\r\nCache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\nConnection: close\r\n" +
         response.extra_headers + "\r\n" + (request.method() == "HEAD" ? "" : response.body);
}

}  // namespace orrery::server
