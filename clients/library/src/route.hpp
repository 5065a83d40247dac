// Where the next connection goes, and what its Hello asks for, as servers send the client on. It
// has no socket and no clock. The clients in Python and TypeScript follow the same rules.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <orrery/client/address.hpp>
#include <orrery/client/options.hpp>
#include <orrery/protocol/messages.hpp>

#include "server_clock.hpp"

namespace orrery::client {

/// One that has a queue or a ticket is a player. Throws std::invalid_argument if those options are
/// not valid.
Options with_seat_checked(Options options);

/// Whether it may help to try again after a goodbye for this reason.
bool may_pass(protocol::Reason reason);

class Route {
 public:
  static constexpr int max_hops = 8;
  /// How long a destination may be out of reach before the client turns back.
  static constexpr std::chrono::seconds patience{5};
  /// How long it tries to get back into a queue, unless the options say.
  static constexpr std::chrono::milliseconds time_to_queue{20'000};

  explicit Route(const Options& options);
  void start_at(const Address& address) { first_.address = place_.address = address; }

  /// Adds the world, and the request or the ticket.
  [[nodiscard]] protocol::Hello completed(protocol::Hello hello) const;
  /// An id means nothing in another world, so on the way there no view follows one.
  [[nodiscard]] std::vector<protocol::View> usable(std::vector<protocol::View> views) const;

  // These two throw ProtocolError, which is final, if the server is at fault.
  void wait(const protocol::Waiting& waiting);
  void follow(const protocol::Destination& to, Clock::time_point now);
  /// Any other goodbye has come.
  void hear_goodbye() { answered_ = answered_ || queueing_; }
  void disconnect() { waiting_.reset(); }
  /// Gives the destination up, if a failure for this reason calls for that.
  bool turn_back(protocol::Reason reason, Clock::time_point now);
  /// It is admitted, or welcomed if it only watches.
  void arrive();

  [[nodiscard]] const Address& address() const { return place_.address; }
  [[nodiscard]] const std::string& world() const { return place_.world; }
  [[nodiscard]] const std::string& code() const { return request_.code; }
  [[nodiscard]] const std::optional<protocol::Waiting>& waiting() const { return waiting_; }
  [[nodiscard]] std::uint64_t moves() const { return moves_; }
  [[nodiscard]] bool queueing() const { return queueing_; }
  [[nodiscard]] bool has_ticket() const { return !ticket_.empty(); }
  /// It has been sent on, and has not arrived anywhere since.
  [[nodiscard]] bool between_worlds() const { return between_worlds_; }
  [[nodiscard]] bool trying_destination() const { return way_back_.has_value(); }
  /// A server has dealt with its request, so a failure is no sign of a wrong address.
  [[nodiscard]] bool answered() const { return answered_; }

 private:
  struct Place {
    Address address;
    std::string world;
  };

  Place first_;
  Place place_;
  protocol::MatchRequest request_;
  std::string ticket_;
  bool queueing_;
  std::optional<protocol::Waiting> waiting_;
  std::uint64_t moves_ = 0;
  int hops_ = 0;
  bool between_worlds_ = false;
  bool has_arrived_ = false;
  bool answered_ = false;
  /// Set while a destination is being tried.
  std::optional<Place> way_back_;
  Clock::time_point left_at_;
};

}  // namespace orrery::client
