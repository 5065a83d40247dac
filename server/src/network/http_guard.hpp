// Who may ask what on the HTTP port.
//
// A browser lets any page send requests to this machine. Origin gives such a page away, unless its
// own name has been pointed at us, and then Host does.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "network/http_request.hpp"

namespace orrery::server {

class Cluster;

struct HttpOptions {
  static constexpr std::size_t min_token_bytes = 16;

  /// If it is empty, the network makes one up.
  std::string admin_token{};
  /// It only reads. If it is empty, there is none.
  std::string read_token{};
  /// The names by which the server may be reached, besides localhost and any IP address.
  std::vector<std::string> hosts{};
  /// Those whose pages may open a WebSocket, besides the server's own.
  std::vector<std::string> origins{};
  /// Whether a join token, which may be empty, lets a client into a world. The network sets it.
  std::function<bool(std::string_view token, std::string_view world)> lets_in{};
  /// Null if the server has no matches, as when it plays a recording.
  Cluster* cluster = nullptr;
};

/// Takes what a Host header has, in lower case, and drops the port and a final dot.
std::string host_name(std::string host);

// These throw Refusal.
void check_host(const HttpRequest& request, const HttpOptions& options);
/// Takes the origins that are let in besides the server's own.
void check_origin(const HttpRequest& request, const std::vector<std::string>& others);
/// Returns whether the token may write.
bool check_token(const HttpRequest& request, const HttpOptions& options);
/// For what any client of the world could learn. Either admin token will do too.
void check_client(const HttpRequest& request, const HttpOptions& options, std::string_view world);

}  // namespace orrery::server
