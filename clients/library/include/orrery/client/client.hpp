// A connection to a server, driven from the caller's own loop.
//
//   Client client(Address::parse("127.0.0.1:7777"), "my-game");
//   while (playing) {
//     client.poll(std::chrono::milliseconds(16));
//     client.replica().each([](EntityView entity) { ... });
//   }
#pragma once

#include <chrono>
#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <orrery/client/address.hpp>
#include <orrery/client/options.hpp>
#include <orrery/client/replica.hpp>
#include <orrery/client/sent_input.hpp>
#include <orrery/client/statistics.hpp>
#include <orrery/protocol/welcome.hpp>

namespace orrery::client {

class Predictor;

/// The connection could not be made, or has ended for good. The message says why.
class ConnectionError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Client {
 public:
  /// Returns once the server has welcomed it, and admitted it if it joins. `name` is for the
  /// server's log. Throws std::invalid_argument if an option is not valid.
  Client(const Address& address, const std::string& name, Options options = {});
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  /// A player that has not left stays in the world for the grace period.
  ~Client();

  /// Takes in what has arrived, and waits up to `timeout` for a snapshot. Returns whether one was
  /// applied. Call it often: the server drops a client that reads nothing for 10 seconds.
  ///
  /// It also connects again, as Options::retry_for says. Everything then leaves the replica and
  /// enters anew. The server may come back with other components and commands: see Replica::schema.
  bool poll(std::chrono::milliseconds timeout);

  /// Replaces all its views. Throws std::invalid_argument if one is not valid.
  void set_views(std::vector<protocol::View> views);
  /// True if the replica has everything in the latest views, all at one tick.
  [[nodiscard]] bool in_step() const;
  /// Where the server is now, as far as the client can tell, with a fraction.
  [[nodiscard]] double server_tick() const;
  /// The tick to draw now, as far behind as latency, jitter and the fastest view need. Call it once
  /// a frame, after `poll`. It runs smoothly, and goes back only with a new connection or the
  /// world.
  double render_tick();
  /// As of the last snapshot. The clocks here then stand still.
  [[nodiscard]] bool paused() const;

  /// False while it is trying to connect again.
  [[nodiscard]] bool connected() const;
  /// Replaces the join token for the connections to come. Renew it before it expires, or the next
  /// reconnection is refused for good.
  void set_token(std::string token);

  /// Polls until it has one of `server().assets`, and checks its hash. If the time runs out first
  /// it gives nothing, and goes on fetching in each `poll`: call it again, if need be with no
  /// timeout. Throws std::invalid_argument if no public asset has the hash, and std::length_error
  /// if those that it is fetching would pass `max_memory`.
  std::optional<std::vector<std::byte>> fetch_asset(const std::string& sha256,
                                                    std::chrono::milliseconds timeout);

  // For a player or a service. What they send may throw std::invalid_argument.

  /// Returns its sequence number, which is the next one unless a higher one is given. It is applied
  /// once, whatever happens to the connection. While 8 MiB wait for an answer, this polls.
  std::uint64_t send(const protocol::Struct& command, std::uint64_t sequence = 0);
  /// Polls until every command has its answer. Returns false if the time runs out first.
  bool flush(std::chrono::milliseconds timeout);
  /// The highest number that it has used. A service that restarts goes on from here.
  [[nodiscard]] std::uint64_t last_command() const;
  /// Every command up to this one has its answer, and will outlast a crash of the server. It stays
  /// 0 with a server that keeps no journal.
  [[nodiscard]] std::uint64_t durable_command() const;

  /// The earliest tick for which an input that is sent now should arrive in time.
  [[nodiscard]] std::uint64_t input_tick() const;
  /// The player's input for one tick, by default `input_tick()`, and the tick that it is seeing, by
  /// default the replica's. Returns the former. Send at least ten a second, or the server lets go.
  std::uint64_t send_input(std::vector<protocol::Struct> inputs, std::uint64_t tick = 0,
                           std::uint64_t seen = 0);
  /// Call it once a frame, in place of `send_input`. It sends these for each tick that has become
  /// due, so that the server has one input for every tick, just in time, at any frame rate. Returns
  /// for how many. `seen` is the tick that is on the screen, by default the last `render_tick()`.
  std::size_t pace_input(const std::vector<protocol::Struct>& inputs,
                         std::optional<double> seen = std::nullopt);
  /// The same, but it asks for each tick's input in turn. `input_for` must not use this client to
  /// poll or to send input.
  std::size_t pace_input_with(
      const std::function<std::vector<protocol::Struct>(std::uint64_t tick)>& input_for,
      std::optional<double> seen = std::nullopt);
  /// Where the input clock stood at the last of those calls. The newest input is for this tick,
  /// rounded up, so the fraction says how far to draw a predicted player into its last step.
  [[nodiscard]] double input_time() const;
  /// The tick of the last input that the replica's copy of the player includes.
  [[nodiscard]] std::uint64_t confirmed_input_tick() const;
  /// What the replica does not include yet, oldest first: apply it again to predict.
  [[nodiscard]] const std::deque<SentInput>& unconfirmed_inputs() const;

  /// It is in <orrery/client/predictor.hpp>. Throws std::invalid_argument if Options named none.
  [[nodiscard]] Predictor& predictor();

  /// The player's entity or the service's, and 0 for a spectator.
  [[nodiscard]] std::uint64_t entity() const;
  /// A secret, which changes at each connection.
  [[nodiscard]] const std::string& resume_token() const;
  /// Ends the player at once, after the commands that it has sent. The connection ends too. It
  /// waits for that, but gives up on a server that answers nothing for a second.
  void leave();
  /// The same, but it waits up to `timeout`, and returns whether the server has confirmed it. If
  /// not, it may be called again. A player whose goodbye never arrives stays for the grace period.
  bool leave_within(std::chrono::milliseconds timeout);

  // It follows by itself when a server sends it to another world. The replica, the clocks and the
  // predictor then start afresh. A view that followed its entity goes on doing so, and one that
  // followed any other is dropped.

  /// How many are waiting for the same match, and how many it takes to start one.
  struct Waiting {
    std::uint32_t waiting = 0;
    std::uint32_t needed = 0;
  };
  /// Nothing unless it is in a queue. Until it has a seat its inputs are dropped, and `leave` gives
  /// up its place.
  [[nodiscard]] std::optional<Waiting> waiting() const;
  /// With this, others can join its private match.
  [[nodiscard]] const std::string& code() const;
  /// The one that it is in or on its way to. Empty for a server's first.
  [[nodiscard]] const std::string& world() const;
  /// How often it has gone from one world to another. Each time, `entity` is a new id.
  [[nodiscard]] std::uint64_t moves() const;
  /// Why its match ended, once it has. `poll` then throws what <orrery/client/matches.hpp> has.
  [[nodiscard]] const std::optional<std::string>& finished() const;

  [[nodiscard]] const protocol::Welcome& server() const;
  [[nodiscard]] const Replica& replica() const;
  [[nodiscard]] const Statistics& statistics() const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace orrery::client
