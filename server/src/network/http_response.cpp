#include "network/http_response.hpp"

#include <fmt/format.h>

namespace orrery::server {
namespace {

std::string_view phrase_of(int status) {
  // clang-format off
  switch (status) {
    case 200: return "OK";
    case 201: return "Created";
    case 400: return "Bad Request";
    case 401: return "Unauthorized";
    case 403: return "Forbidden";
    case 404: return "Not Found";
    case 405: return "Method Not Allowed";
    case 409: return "Conflict";
    case 413: return "Content Too Large";
    case 426: return "Upgrade Required";
    case 429: return "Too Many Requests";
    case 431: return "Request Header Fields Too Large";
    default: return "Service Unavailable";
  }
  // clang-format on
}

}  // namespace

HttpResponse HttpResponse::from(const AdminReply& reply) {
  return {reply.status, reply.body + "\n", "application/json",
          reply.status == 401 ? "WWW-Authenticate: Bearer\r\n" : ""};
}

std::string HttpResponse::bytes(bool with_body) const {
  return fmt::format(
      "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\nCache-Control: no-store\r\n"
      "X-Content-Type-Options: nosniff\r\nConnection: close\r\n{}\r\n{}",
      status, phrase_of(status), type, body.size(), extra_headers,
      with_body ? std::string_view(body) : "");
}

}  // namespace orrery::server
