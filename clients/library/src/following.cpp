// What a session and its connection do to follow their route into another world.
#include <algorithm>

#include "connection.hpp"

namespace orrery::client {

void Session::handle(const protocol::Waiting& waiting, Clock::time_point /*now*/) {
  route_.wait(waiting);
}

void Session::take_directions(const protocol::Goodbye& goodbye, Clock::time_point now) {
  if (goodbye.reason == protocol::Reason::moved) {
    route_.follow(goodbye.destination, now);
    participant_.set_out();
    events_.sent_on();
  } else if (goodbye.reason == protocol::Reason::finished) {
    finished_ = goodbye.detail;
  } else {
    route_.hear_goodbye();
    participant_.hear_goodbye(goodbye.reason);
  }
}

void Session::arrive(std::uint64_t old_entity) {
  const bool moved = route_.between_worlds();
  route_.arrive();
  if (!moved) {
    return;
  }
  participant_.forget_answered();
  std::vector<protocol::View> views = options_.views;
  if (std::ranges::all_of(views, [](const protocol::View& view) { return view.follow == 0; })) {
    return;
  }
  std::erase_if(views, [old_entity](const protocol::View& view) {
    return view.follow != 0 && view.follow != old_entity;
  });
  for (protocol::View& view : views) {
    view.follow = view.follow != 0 ? participant_.entity() : 0;
  }
  set_views(std::move(views));
}

bool Connection::change_course(protocol::Reason reason) {
  Route& route = session_.route();
  if (ended_ || (reason != protocol::Reason::moved && !route.turn_back(reason, Clock::now()))) {
    return false;
  }
  close();
  session_.restart();
  lost_at_.reset();
  lookup_.abandon();
  if (route.address().host != address_.host) {
    endpoints_.clear();
  }
  address_ = route.address();
  for (asio::ip::tcp::endpoint& endpoint : endpoints_) {
    endpoint.port(address_.port);
  }
  connect();
  return true;
}

}  // namespace orrery::client
