#include "network/http_exchange.hpp"

#include <utility>

#include "network/websocket.hpp"

namespace orrery::server {

HttpExchange::HttpExchange(WorldDirectory& worlds, const HttpOptions& options, const Limits& limits,
                           Opener open, TimePoint now, Screen screen)
    : worlds_(&worlds),
      options_(&options),
      open_(std::move(open)),
      screen_(std::move(screen)),
      timeout_(duration_of(limits.http_seconds)),
      over_at_(now + (longest * timeout_)),
      deadline_(now + timeout_),
      request_(limits.http_body_bytes) {}

HttpExchange::~HttpExchange() {
  if (task_) {
    task_->withdraw();
  }
}

void HttpExchange::receive(protocol::Bytes bytes, TimePoint now) {
  if (ending_ || request_.state() != HttpRequest::State::incomplete) {
    return;
  }
  request_.receive({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  if (request_.expects_continue() && !std::exchange(continued_, true)) {
    queue("HTTP/1.1 100 Continue\r\n\r\n");
  }
  if (request_.state() == HttpRequest::State::incomplete) {
    return;
  }
  try {
    if (screen_) {
      screen_(request_);
    }
    std::visit([&](const auto& routing) { take(routing, now); },
               route(request_, *worlds_, *options_, now));
  } catch (const Refusal& refusal) {
    take(HttpResponse::from(refusal.reply()), now);
  }
}

void HttpExchange::queue(const std::string& bytes) {
  response_.erase(0, response_.size() - unsent_.size()).append(bytes);
  unsent_ = std::as_bytes(std::span(response_));
}

void HttpExchange::take(const HttpResponse& response, TimePoint now) {
  task_.reset();
  queue(response.bytes(request_.method() != "HEAD"));
  deadline_ = now + timeout_;
  ending_ = true;
}

void HttpExchange::take(const Upgrade& upgrade, TimePoint now) {
  if (auto carried = open_(now)) {
    queue(upgrade.handshake);
    successor_ = make_websocket(response_, std::move(carried));
  } else {
    unavailable("the server has too many clients", now);
  }
}

void HttpExchange::take(const AdminCall& call, TimePoint now) {
  world_ = call.world;
  task_ = (world_ ? world_->admin_queue : worlds_->admin_queue).submit(call.request);
  deadline_ = now + timeout_;
  if (!task_) {
    unavailable("too many requests are waiting", now);
  }
}

void HttpExchange::unavailable(const std::string& why, TimePoint now) {
  take(HttpResponse::from(Refusal(503, why).reply()), now);
}

std::span<const protocol::Bytes> HttpExchange::output(TimePoint now) {
  if (const AdminReply* reply = task_ ? task_->reply() : nullptr) {
    take(HttpResponse::from(*reply), now);
  }
  return {&unsent_, unsent_.empty() ? 0U : 1U};
}

void HttpExchange::sent(std::size_t bytes, TimePoint now) {
  unsent_ = unsent_.subspan(bytes);
  deadline_ = now + timeout_;
}

bool HttpExchange::check_deadlines(TimePoint now) {
  if (task_ && now >= deadline_ && world_ && world_->closed && task_->reply() == nullptr) {
    unavailable("the world has stopped", now);
  } else if (task_ && now >= deadline_ && task_->withdraw()) {
    unavailable("the world is too busy to answer, and nothing was done", now);
  }
  return (task_ || now < deadline_) && now < over_at_;
}

void HttpExchange::shut_down(TimePoint now) {
  output(now);
  if (task_ && task_->withdraw()) {
    unavailable("the server is shutting down, and nothing was done", now);
  }
  ending_ = true;
  over_at_ = now;
}

}  // namespace orrery::server
