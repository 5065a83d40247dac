// A request to the admin API, once it has been let in, and what it is answered with.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace orrery::server {

using QueryParameters = std::map<std::string, std::string, std::less<>>;

struct AdminRequest {
  std::string method;
  /// What follows "/api/".
  std::string path;
  QueryParameters parameters{};
  std::string body{};
  bool may_write = false;
};

struct AdminReply {
  int status = 200;
  /// JSON.
  std::string body = "{}";
};

/// Ends a request with this HTTP status.
class Refusal : public std::runtime_error {
 public:
  Refusal(int status, const std::string& why) : std::runtime_error(why), status_(status) {}
  /// With a body that says more than why.
  Refusal(const std::string& why, AdminReply reply)
      : std::runtime_error(why),
        status_(reply.status),
        body_(std::make_shared<const std::string>(std::move(reply.body))) {}

  [[nodiscard]] AdminReply reply() const;

 private:
  int status_;
  std::shared_ptr<const std::string> body_;
};

/// Throws Refusal unless it is a whole number from `low` to `high`. `what` names it in the message.
std::uint64_t whole_number(std::string_view text, std::string_view what, std::uint64_t low = 0,
                           std::uint64_t high = UINT64_MAX);

}  // namespace orrery::server
