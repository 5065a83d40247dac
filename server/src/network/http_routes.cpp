#include "network/http_routes.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "matches/cluster.hpp"
#include "network/http_matches.hpp"
#include "network/http_page.hpp"
#include "network/http_predictor.hpp"
#include "network/http_status.hpp"
#include "network/metrics.hpp"
#include "network/websocket.hpp"

namespace orrery::server {
namespace {

constexpr std::string_view api_prefix = "/api/";

HttpResponse page(std::string_view path) {
  const std::span<const PageFile> files = page_files();
  const auto file = std::ranges::find(files, path == "/" ? "/index.html" : path, &PageFile::path);
  if (file == files.end()) {
    return {404, fmt::format("{}\n", path == "/" ? why_no_page : "there is no such page")};
  }
  return {200, std::string(file->bytes.begin(), file->bytes.end()), file->type,
          "Content-Security-Policy: default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; "
          "base-uri 'none'; frame-ancestors 'none'\r\n"};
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
      throw Refusal(
          413, fmt::format("a request's body may have at most {} bytes", request.max_body_bytes()));
    default:
      throw Refusal(400, "this port speaks HTTP");
  }
}

std::string world_in(const HttpRequest& request) { return request.query()["world"]; }

Routing route_admin(const HttpRequest& request, const std::string& method,
                    const WorldDirectory& worlds, const HttpOptions& options) {
  const bool may_write = check_token(request, options);
  AdminRequest admin{method, request.path().substr(api_prefix.size()), request.query(),
                     request.body(), may_write};
  const bool about_all = admin.path == "worlds";
  const bool about_matches = admin.path == "matches" || admin.path == "drain";
  if (!about_all && !about_matches && !admin.path.starts_with("worlds/")) {
    return AdminCall{std::move(admin), running(worlds.find(world_in(request)), Asker::admin)};
  }
  if (about_all && method == "GET") {
    return list_worlds(worlds.all());
  }
  if (admin.path == "drain" && method != "POST") {
    throw Refusal(405, "use POST");
  }
  if (const bool posts = about_all || about_matches; method != (posts ? "POST" : "DELETE")) {
    throw Refusal(405, posts ? "use GET or POST" : "use DELETE");
  }
  if (const auto first = worlds.find("");
      first && first->state && first->state->timeline != nullptr) {
    throw Refusal(409, "a server of a recording has no other worlds");
  }
  return AdminCall{std::move(admin), nullptr};
}

HttpResponse probe(const HttpRequest& request, const WorldDirectory& worlds, const Cluster* cluster,
                   TimePoint now) {
  std::vector<WorldStatus> chosen = worlds.all();
  const std::string name = world_in(request);
  if (!name.empty()) {
    chosen = {{name, WorldStatus::Stage::running, running(worlds.find(name))}};
  }
  if (request.path() == "/metrics") {
    return {200,
            metrics_text(chosen, worlds.refused_packets) +
                (cluster != nullptr && name.empty() ? cluster_metrics(*cluster) : ""),
            "text/plain; version=0.0.4; charset=utf-8"};
  }
  if (request.path() == "/livez") {
    return liveness_of(chosen, now);
  }
  if (request.path() == "/healthz") {
    return health_of(chosen, now);
  }
  if (name.empty() && cluster != nullptr && cluster->draining()) {
    return {503, "the server is draining\n"};
  }
  return worlds.ready || !name.empty() ? HttpResponse{200, "ready\n"}
                                       : HttpResponse{503, "the server is loading or stopping\n"};
}

Routing route_or_throw(const HttpRequest& request, const WorldDirectory& worlds,
                       const HttpOptions& options, TimePoint now) {
  check_complete(request);
  const std::string path = request.path();
  // Probes reach a server by names that it cannot know.
  const bool is_probe =
      path == "/livez" || path == "/healthz" || path == "/readyz" || path == "/metrics";
  if (!is_probe) {
    check_host(request, options);
    check_origin(request, path == "/ws" ? options.origins : std::vector<std::string>{});
  }
  const std::string method(request.method() == "HEAD" ? "GET" : request.method());
  if (path == "/api/matches" && method == "GET") {
    return list_open_matches(request, options);
  }
  if (path.starts_with(api_prefix) && path != "/api/status" && path != "/api/extent") {
    return route_admin(request, method, worlds, options);
  }
  if (method != "GET") {
    return HttpResponse{
        .status = 405, .body = "use GET\n", .extra_headers = "Allow: GET, HEAD\r\n"};
  }
  if (path == "/ws") {
    return upgrade(request);
  }
  if (path == "/api/status") {
    return status_of(*running(worlds.find(world_in(request))));
  }
  if (path == "/predictor.wasm") {
    return predictor_file(running(worlds.find(world_in(request)))->welcome.predictor);
  }
  if (path == "/api/extent") {
    const std::optional<WorldStatus> world = worlds.find(world_in(request));
    check_client(request, options, world ? world->name : world_in(request));
    return extent_of(*running(world));
  }
  return is_probe ? probe(request, worlds, options.cluster, now) : page(path);
}

}  // namespace

Routing route(const HttpRequest& request, const WorldDirectory& worlds, const HttpOptions& options,
              TimePoint now) {
  try {
    return route_or_throw(request, worlds, options, now);
  } catch (const Refusal& refusal) {
    return HttpResponse::from(refusal.reply());
  }
}

}  // namespace orrery::server
