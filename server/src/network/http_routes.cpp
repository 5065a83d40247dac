#include "network/http_routes.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "admin/json.hpp"
#include "network/http_page.hpp"
#include "network/websocket.hpp"
#include "persistence/recorder.hpp"
#include "persistence/timeline.hpp"

namespace orrery::server {
namespace {

constexpr std::chrono::seconds unhealthy_after{5};
constexpr std::string_view api_prefix = "/api/";

HttpResponse health(const ServerState& state, TimePoint now) {
  if (now - state.last_tick_at.load() > unhealthy_after) {
    return {503, "the world has stopped ticking\n"};
  }
  const std::string trouble = state.recorder != nullptr ? state.recorder->trouble() : "";
  return trouble.empty() ? HttpResponse{200, "ok\n"} : HttpResponse{503, trouble + "\n"};
}

HttpResponse status(const ServerState& state) {
  const Timeline* timeline = state.timeline;
  Json body{
      {"scene", state.welcome.scene},
      {"tick", state.tick.load()},
      {"tick_rate", state.welcome.tick_rate},
      {"dropped_ticks", state.dropped_ticks.load()},
      {"entities", state.entities.load()},
      {"clients", state.feed.clients()},
      {"bytes_sent", state.bytes_sent.load()},
      {"paused", timeline != nullptr ? !timeline->playing() : state.paused.load()},
  };
  if (timeline != nullptr) {
    body["replay"] = {{"first_tick", timeline->first_tick()}, {"last_tick", timeline->last_tick()}};
  }
  return HttpResponse::from({200, to_text(body)});
}

HttpResponse page(std::string_view path) {
  const std::span<const PageFile> files = page_files();
  const auto file = std::ranges::find(files, path == "/" ? "/index.html" : path, &PageFile::path);
  if (file == files.end()) {
    return {404, fmt::format("{}\n", path == "/" ? why_no_page : "there is no such page")};
  }
  return {
      200, std::string(file->bytes.begin(), file->bytes.end()), file->type,
      "Content-Security-Policy: default-src 'self'; base-uri 'none'; frame-ancestors 'none'\r\n"};
}

Routing upgrade(const HttpRequest& request) {
  const auto key = request.header("sec-websocket-key");
  if (lower_case(request.header("upgrade").value_or("")) != "websocket" || !key ||
      request.header("sec-websocket-version") != "13") {
    return HttpResponse{.status = 426,
                        .body = "this route is for a WebSocket, of version 13\n",
                        .extra_headers = "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"};
  }
  return Upgrade{websocket_handshake(*key)};
}

void check_complete(const HttpRequest& request) {
  switch (request.state()) {
    case HttpRequest::State::complete:
      return;
    case HttpRequest::State::head_too_large:
      throw Refusal(431, fmt::format("a request's head may have at most {} bytes",
                                     HttpRequest::max_head_bytes));
    case HttpRequest::State::body_too_large:
      throw Refusal(413, fmt::format("a request's body may have at most {} bytes",
                                     HttpRequest::max_body_bytes));
    default:
      throw Refusal(400, "this port speaks HTTP");
  }
}

void check_world(const HttpRequest& request, const ServerState& state) {
  const Parameters parameters = request.query();
  if (const auto world = parameters.find("world");
      world != parameters.end() && world->second != state.name) {
    throw Refusal(404, "there is no world of that name");
  }
}

Routing route_or_throw(const HttpRequest& request, const ServerState& state,
                       const HttpOptions& options, TimePoint now) {
  check_complete(request);
  const std::string path = request.path();
  // Probes reach a server by names that it cannot know.
  if (path != "/healthz") {
    check_host(request, options);
    check_origin(request, path == "/ws" ? options.origins : std::vector<std::string>{});
  }
  const std::string method(request.method() == "HEAD" ? "GET" : request.method());
  if (path.starts_with(api_prefix) && path != "/api/status") {
    const bool may_write = check_token(request, options);
    check_world(request, state);
    return AdminRequest{method, path.substr(api_prefix.size()), request.query(), request.body(),
                        may_write};
  }
  if (method != "GET") {
    return HttpResponse{
        .status = 405, .body = "use GET\n", .extra_headers = "Allow: GET, HEAD\r\n"};
  }
  if (path == "/ws") {
    return upgrade(request);
  }
  if (path == "/api/status") {
    check_world(request, state);
    return status(state);
  }
  return path == "/healthz" ? health(state, now) : page(path);
}

}  // namespace

Routing route(const HttpRequest& request, const ServerState& state, const HttpOptions& options,
              TimePoint now) {
  try {
    return route_or_throw(request, state, options, now);
  } catch (const Refusal& refusal) {
    return HttpResponse::from(refusal.reply());
  }
}

}  // namespace orrery::server
