// Where the I/O threads and the tick thread meet over players and services. What they send goes one
// way, and frames for them go the other. Each lock covers only handing over.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include <orrery/protocol/messages.hpp>

#include "players/input_buffer.hpp"
#include "players/token_claims.hpp"
#include "replication/feed.hpp"

namespace orrery::server {

inline const protocol::Goodbye world_has_ended{protocol::Reason::shutting_down,
                                               "the server is shutting down this world"};

inline protocol::ProtocolError nothing_to_resume() {
  return protocol::ProtocolError(
      "there is no player to resume: its time ran out, or the token is an old one",
      protocol::Reason::expired);
}

/// What one connection has sent, and the tick thread has yet to take.
struct Inbox {
  struct Command {
    std::uint64_t sequence;
    protocol::Value value;

    [[nodiscard]] std::size_t bytes() const {
      return sizeof(Command) + (value.words.size() * sizeof(protocol::Word)) + value.data.size();
    }
  };

  /// It guards the rest.
  std::mutex mutex;
  std::deque<Command> commands;
  std::size_t command_bytes = 0;
  InputBuffer inputs;
  /// The least of the last few seconds.
  double round_trip_seconds = 0;
  /// Why an input was dropped.
  std::string complaint;
  /// It has heard that it is admitted.
  bool confirmed = false;
  bool leaving = false;
  bool disconnected = false;
  /// Its client has a predictor.
  bool predicts = false;
  /// Each snapshot that its link takes earns it one Prediction, so those cannot pile up.
  bool prediction_due = true;
  /// Its datagram lane is in use, which takes a state at every snapshot.
  bool wants_states = false;
};

/// Where a connection comes from, and how many players a world may have from there.
struct Origin {
  std::string address;
  std::size_t max_players = 0;
};

struct JoinRequest {
  ClientId client;
  protocol::Join join;
  TokenClaims granted;
  Origin origin;
  std::shared_ptr<Inbox> inbox;
  /// From its Hello.
  std::string ticket{};
};

/// Whole frames for one client, which others may share.
struct Delivery {
  ClientId client;
  std::shared_ptr<const protocol::Frame> frames{};
  bool admits = false;
  std::optional<protocol::Goodbye> goodbye{};
  /// For its datagram lane.
  std::optional<protocol::Prediction> state{};
};

/// What waits for one client's socket.
struct Mailbox {
  std::size_t limit = std::size_t{4} << 20;
  std::vector<std::shared_ptr<const protocol::Frame>> frames;
  std::size_t bytes = 0;
  bool admitted = false;
  /// It follows the frames.
  std::optional<protocol::Goodbye> goodbye;
  /// The newest, until a datagram takes it.
  std::optional<protocol::Prediction> state;
};

class PlayerQueues {
 public:
  static constexpr std::size_t max_join_requests = 16'384;

  // The tick thread.

  std::vector<JoinRequest> take_join_requests(std::size_t most);
  void post(std::vector<Delivery> deliveries);

  // The I/O threads, each for its own clients.

  /// Returns false if too many are waiting.
  bool arrive(JoinRequest request);
  /// It stays at this address until it is closed.
  Mailbox& open(ClientId client);
  void close(ClientId client);
  /// Sorts what has been posted into the clients' mailboxes. One that has too much is told goodbye.
  void collect(unsigned thread);

 private:
  struct Outlet {
    // The mutex guards these two. Nothing is posted for a thread that has no mailbox.
    std::vector<Delivery> posted;
    bool is_open = false;

    std::unordered_map<ClientId, Mailbox> mailboxes;
  };

  std::mutex mutex_;
  std::deque<JoinRequest> join_requests_;
  /// By I/O thread.
  std::array<Outlet, max_io_threads> outlets_;
};

}  // namespace orrery::server
