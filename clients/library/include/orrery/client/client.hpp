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

/// Thrown when the connection could not be made, or has ended for good. The message says why.
class ConnectionError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A connection to a server, as a spectator, a player or a service. Use it from one thread at a
/// time.
///
/// A client follows by itself when a server sends it to another world. The replica, the clocks and
/// the predictor then start afresh. A view that followed the client's own entity goes on doing so,
/// and one that followed any other is dropped.
class Client {
 public:
  /// Connects, and returns once the server has welcomed the client, and admitted it if it joins.
  /// `name` is for the server's log. Throws ConnectionError if that fails, and
  /// std::invalid_argument if an option is not valid.
  Client(const Address& address, const std::string& name, Options options = {});
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  /// Hangs up. A player that has not left stays in the world for the grace period.
  ~Client();

  /// Takes in what has arrived, and waits up to `timeout` for a snapshot. Returns whether one was
  /// applied. Call it often: the server drops a client that reads nothing for 10 seconds.
  ///
  /// It also reconnects, as Options::retry_for says, and throws ConnectionError when it gives up.
  /// After a reconnection, everything leaves the replica and enters anew. The server may come back
  /// with other components and commands: see Replica::schema.
  bool poll(std::chrono::milliseconds timeout);

  /// Replaces all of the client's views. Throws std::invalid_argument if one is not valid.
  void set_views(std::vector<protocol::View> views);
  /// Returns true if the replica has everything in the latest views, all at one tick.
  [[nodiscard]] bool in_step() const;
  /// Returns an estimate of the tick that the server is at now, with a fraction.
  [[nodiscard]] double server_tick() const;
  /// Returns the tick to draw now, which is as far behind as latency, jitter and the fastest view
  /// need. Call it once a frame, after `poll`. It advances smoothly, and goes back only with a new
  /// connection, or if the world does.
  double render_tick();
  /// Returns true if the world was paused at the last snapshot. The client's clocks then stand
  /// still.
  [[nodiscard]] bool paused() const;

  /// Returns false while the client is trying to reconnect.
  [[nodiscard]] bool connected() const;
  /// Replaces the join token for later connections. Renew the token before it expires, or the next
  /// reconnection is refused for good.
  void set_token(std::string token);

  /// Polls until one of `server().assets` has arrived, checks its hash, and returns its bytes.
  ///
  /// If the time runs out first, it returns nothing, and each `poll` goes on fetching: call it
  /// again, if need be with a timeout of 0. Throws std::invalid_argument if no public asset has the
  /// hash, and std::length_error if the assets being fetched would pass Options::max_memory.
  std::optional<std::vector<std::byte>> fetch_asset(const std::string& sha256,
                                                    std::chrono::milliseconds timeout);

  // For a player or a service. What they send may throw std::invalid_argument.

  /// Sends a player's or a service's command, and returns its sequence number. That is the next
  /// number, unless a higher one is given. The server applies the command once, whatever happens to
  /// the connection. While 8 MiB of commands wait for an answer, this polls. Throws
  /// std::invalid_argument if the command does not fit the server's schema.
  std::uint64_t send(const protocol::Struct& command, std::uint64_t sequence = 0);
  /// Polls until every command has its answer. Returns false if the time runs out first.
  bool flush(std::chrono::milliseconds timeout);
  /// Returns the highest sequence number in use. A service that restarts goes on from here.
  [[nodiscard]] std::uint64_t last_command() const;
  /// Returns the number up to which every command is answered and will outlast a crash of the
  /// server. It stays 0 with a server that keeps no journal.
  [[nodiscard]] std::uint64_t durable_command() const;

  /// Returns the earliest tick for which an input that is sent now should arrive in time.
  [[nodiscard]] std::uint64_t input_tick() const;
  /// Sends the player's input for one tick, and returns that tick. `tick` is `input_tick()` by
  /// default, and `seen`, the tick on the player's screen, is the replica's. Send at least ten a
  /// second, or the server returns the input to its defaults. Throws std::invalid_argument if an
  /// input does not fit the server's schema.
  std::uint64_t send_input(std::vector<protocol::Struct> inputs, std::uint64_t tick = 0,
                           std::uint64_t seen = 0);
  /// Sends these inputs for each tick that has become due, and returns for how many ticks. Call it
  /// once a frame in place of `send_input`, and the server has one input for every tick, just in
  /// time, at any frame rate. `seen` is the tick that is on the screen, by default the last
  /// `render_tick()`.
  std::size_t pace_input(const std::vector<protocol::Struct>& inputs,
                         std::optional<double> seen = std::nullopt);
  /// Paces input as `pace_input` does, but calls `input_for` for each tick's input in turn.
  /// `input_for` must not use this client to poll or to send input.
  std::size_t pace_input_with(
      const std::function<std::vector<protocol::Struct>(std::uint64_t tick)>& input_for,
      std::optional<double> seen = std::nullopt);
  /// Returns where the input clock stood when input was last paced. The newest input is for this
  /// tick, rounded up, so the fraction says how far to draw a predicted player into its last step.
  [[nodiscard]] double input_time() const;
  /// Returns the tick of the last input that the replica's copy of the player includes.
  [[nodiscard]] std::uint64_t confirmed_input_tick() const;
  /// Returns the inputs that the replica does not include yet, oldest first. To predict by hand,
  /// apply them again.
  [[nodiscard]] const std::deque<SentInput>& unconfirmed_inputs() const;

  /// Returns the predictor, whose class is in predictor.hpp. Throws std::invalid_argument if
  /// Options::predictor was empty.
  [[nodiscard]] Predictor& predictor();

  /// Returns the id of the player's or the service's entity, or 0 for a spectator.
  [[nodiscard]] std::uint64_t entity() const;
  /// Returns the secret for Options::resume, which changes at each connection.
  [[nodiscard]] const std::string& resume_token() const;
  /// Removes the player from the world, after the commands that it has sent, and ends the
  /// connection. It waits for that, but gives up on a server that answers nothing for a second.
  void leave();
  /// Leaves as `leave` does, but waits up to `timeout`, and returns whether the server has
  /// confirmed it. If not, it may be called again. A player whose goodbye never arrives stays for
  /// the grace period.
  bool leave_within(std::chrono::milliseconds timeout);

  // Matches, and moving between worlds.

  /// How near a queue is to starting the client's match.
  struct Waiting {
    std::uint32_t waiting = 0;  ///< How many players are waiting for the same match.
    std::uint32_t needed = 0;   ///< How many players it takes to start one.
  };
  /// Returns the queue's progress, or nothing unless the client is in a queue. Until the client has
  /// a seat, its inputs are dropped, and `leave` gives up its place.
  [[nodiscard]] std::optional<Waiting> waiting() const;
  /// Returns the code with which others can join the client's private match, or an empty string.
  [[nodiscard]] const std::string& code() const;
  /// Returns the name of the world that the client is in or on its way to. It is empty for a
  /// server's first.
  [[nodiscard]] const std::string& world() const;
  /// Returns how often the client has gone from one world to another. Each time, `entity` is a new
  /// id.
  [[nodiscard]] std::uint64_t moves() const;
  /// Returns why the client's match ended, once it has. `poll` then throws MatchFinished.
  [[nodiscard]] const std::optional<std::string>& finished() const;

  /// Returns what the server said of itself and its world at the latest connection.
  [[nodiscard]] const protocol::Welcome& server() const;
  /// Returns the client's copy of the world, which changes as `poll` applies snapshots.
  [[nodiscard]] const Replica& replica() const;
  /// Returns the client's counters, over all its connections.
  [[nodiscard]] const Statistics& statistics() const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace orrery::client
