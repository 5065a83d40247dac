// An HTTP response, and its bytes.
#pragma once

#include <string>
#include <string_view>

#include "base/admin_request.hpp"

namespace orrery::server {

struct HttpResponse {
  static HttpResponse from(const AdminReply& reply);

  /// The head, with the body unless it answers HEAD.
  [[nodiscard]] std::string bytes(bool with_body) const;

  int status = 200;
  std::string body{};
  std::string_view type = "text/plain; charset=utf-8";
  /// Whole lines.
  std::string extra_headers{};
};

}  // namespace orrery::server
