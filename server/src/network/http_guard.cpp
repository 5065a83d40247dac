#include "network/http_guard.hpp"

#include <algorithm>
#include <array>

#include <arpa/inet.h>

#include "base/admin_request.hpp"
#include "base/secret.hpp"

namespace orrery::server {
namespace {

bool is_ip_address(const std::string& name) {
  std::array<std::byte, sizeof(in6_addr)> address{};
  const bool bracketed = name.starts_with('[') && name.ends_with(']');
  return bracketed ? inet_pton(AF_INET6, name.substr(1, name.size() - 2).c_str(), &address) == 1
                   : inet_pton(AF_INET, name.c_str(), &address) == 1;
}

bool is_listed(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name, lower_case) != names.end();
}

std::optional<std::string_view> bearer_token(const HttpRequest& request) {
  constexpr std::string_view scheme = "bearer ";
  const std::string_view header = request.header("authorization").value_or("");
  return lower_case(header.substr(0, scheme.size())) == scheme
             ? std::optional(header.substr(scheme.size()))
             : std::nullopt;
}

bool is_token(std::string_view given, const std::string& token) {
  return !token.empty() && same_secret(given, token);
}

}  // namespace

std::string host_name(std::string host) {
  if (const std::size_t colon = host.find_last_not_of("0123456789");
      colon != std::string::npos && host[colon] == ':') {
    host.erase(colon);
  }
  return host.erase(host.size() - (host.ends_with('.') ? 1 : 0));
}

void check_host(const HttpRequest& request, const HttpOptions& options) {
  const std::string name = host_name(lower_case(request.header("host").value_or("localhost")));
  if (name != "localhost" && !is_ip_address(name) && !is_listed(options.hosts, name)) {
    throw Refusal(403, "the server does not go by this host name: see --allow-host");
  }
}

void check_origin(const HttpRequest& request, const std::vector<std::string>& others) {
  const auto given = request.header("origin");
  const std::string origin = lower_case(given.value_or(""));
  const std::string host = lower_case(request.header("host").value_or(""));
  if (given && origin != "http://" + host && origin != "https://" + host &&
      !is_listed(others, origin)) {
    throw Refusal(
        403, "the request comes from another site's page: for a WebSocket, see --allow-origin");
  }
}

bool check_token(const HttpRequest& request, const HttpOptions& options) {
  const std::optional<std::string_view> token = bearer_token(request);
  if (!token) {
    throw Refusal(401, "this needs an admin token, as in: Authorization: Bearer TOKEN");
  }
  const bool may_write = is_token(*token, options.admin_token);
  if (!may_write && !is_token(*token, options.read_token)) {
    throw Refusal(401, "the server does not know this token");
  }
  if (!may_write && request.method() != "GET" && request.method() != "HEAD") {
    throw Refusal(403, "this token only reads");
  }
  return may_write;
}

void check_client(const HttpRequest& request, const HttpOptions& options, std::string_view world) {
  const std::string_view token = bearer_token(request).value_or("");
  if (!is_token(token, options.admin_token) && !is_token(token, options.read_token) &&
      !(options.lets_in && options.lets_in(token, world))) {
    throw Refusal(401, "this needs an admin token or a join token for the world");
  }
}

}  // namespace orrery::server
