#include "route.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include <orrery/protocol/printable.hpp>

namespace orrery::client {
namespace {

protocol::MatchRequest request_in(const Options& options) {
  return {options.queue, options.party, options.party_size, options.is_private, options.code};
}

void refuse_if(bool condition, const char* why) {
  if (condition) {
    throw std::invalid_argument(why);
  }
}

}  // namespace

Options with_seat_checked(Options options) {
  const protocol::MatchRequest request = request_in(options);
  refuse_if(request.queue.empty() && request != protocol::MatchRequest{},
            "a party, a private match and a code need a queue");
  refuse_if(request.is_private && !request.code.empty(),
            "is_private starts a private match, and a code joins one: give only one");
  refuse_if(!options.ticket.empty() && (!request.queue.empty() || options.world.empty()),
            "a ticket needs a world, and no queue");
  refuse_if(std::max({request.queue.size(), request.party.size(), request.code.size(),
                      options.ticket.size()}) > protocol::max_key_bytes,
            "a queue's name, a party's key, a code and a ticket have at most 64 bytes each");
  if (!request.queue.empty() || !options.ticket.empty()) {
    refuse_if(!options.resume.empty() || !options.service.empty(),
              "a queue or a ticket is for a new player");
    options.join = options.join.value_or(protocol::Fields());
  }
  return options;
}

bool may_pass(protocol::Reason reason) {
  using enum protocol::Reason;
  return reason == shutting_down || reason == truncated || reason == timed_out ||
         reason == not_reading || reason == server_full || reason == other ||
         (reason >= reloading && reason != finished);
}

Route::Route(const Options& options)
    : first_{{}, options.world},
      place_(first_),
      request_(request_in(options)),
      ticket_(options.ticket),
      queueing_(!options.queue.empty()) {}

protocol::Hello Route::completed(protocol::Hello hello) const {
  hello.capabilities |= protocol::capability::matches;
  hello.views = usable(std::move(hello.views));
  hello.world = place_.world;
  hello.match = queueing_ ? request_ : protocol::MatchRequest{};
  hello.ticket = ticket_;
  return hello;
}

std::vector<protocol::View> Route::usable(std::vector<protocol::View> views) const {
  std::erase_if(views,
                [this](const protocol::View& view) { return between_worlds_ && view.follow != 0; });
  return views;
}

void Route::wait(const protocol::Waiting& waiting) {
  if (!queueing_) {
    throw protocol::ProtocolError("a Waiting came out of turn");
  }
  waiting_ = waiting;
  answered_ = true;
  if (!waiting.code.empty()) {
    // Its friends have this code, so it queues again with that, even if the server has forgotten
    // it.
    request_.is_private = true;
    request_.code = waiting.code;
  }
}

void Route::follow(const protocol::Destination& to, Clock::time_point now) {
  if (++hops_ > max_hops) {
    throw protocol::ProtocolError(
        "it was sent on " + std::to_string(max_hops) + " times in a row, and never let in",
        protocol::Reason::refused);
  }
  if (to.world.empty() || to.host != protocol::printable(to.host)) {
    throw protocol::ProtocolError("the server sent it on with no world, or with a bad host",
                                  protocol::Reason::refused);
  }
  way_back_ = place_;
  left_at_ = now;
  place_.world = to.world;
  if (!to.host.empty()) {
    place_.address.host = to.host;
  }
  if (to.port != 0) {
    place_.address.port = to.port;
  }
  ticket_ = to.ticket;
  queueing_ = false;
  between_worlds_ = answered_ = true;
}

bool Route::turn_back(protocol::Reason reason, Clock::time_point now) {
  const bool from_queue = !request_.queue.empty() && !has_arrived_;
  const bool gone =
      reason == protocol::Reason::no_world || (from_queue && reason == protocol::Reason::expired);
  if (!way_back_ || (!gone && (!may_pass(reason) || now - left_at_ < patience))) {
    return false;
  }
  place_ = from_queue ? first_ : *way_back_;
  queueing_ = from_queue;
  ticket_.clear();
  way_back_.reset();
  return true;
}

void Route::arrive() {
  moves_ += between_worlds_ && has_arrived_ ? 1 : 0;
  has_arrived_ = true;
  between_worlds_ = false;
  hops_ = 0;
  ticket_.clear();
  way_back_.reset();
}

}  // namespace orrery::client
