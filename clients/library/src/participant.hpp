// The part of a player or a service that outlasts its connections: who it is, the commands that it
// may have to send again, and the inputs that the server has yet to confirm.
#pragma once

#include <chrono>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <orrery/client/options.hpp>
#include <orrery/client/sent_input.hpp>
#include <orrery/protocol/messages.hpp>

namespace orrery::client {

class LoadedPredictor;
class RecentInputs;

class Participant {
 public:
  static constexpr std::size_t max_waiting_bytes = std::size_t{8} << 20;
  static constexpr std::size_t max_unconfirmed_inputs = 1024;

  explicit Participant(const Options& options, LoadedPredictor* predictor = nullptr)
      : payload_(options.join),
        resume_(options.resume),
        service_(options.service),
        predictor_(predictor) {}

  // For the session.

  [[nodiscard]] bool joins() const { return payload_ || !resume_.empty() || !service_.empty(); }
  /// Throws std::invalid_argument if the payload does not fit the server.
  protocol::Join ask_to_join(const protocol::Welcome& welcome, bool as_new_player = false);
  void admit(const protocol::Admitted& admitted);
  /// Returns false for an answer that nothing was waiting for. It may give it a better reason.
  bool settle(protocol::Answer& answer);
  void note(const protocol::Snapshot& snapshot);
  void disconnect();
  void hear_goodbye(protocol::Reason reason) {
    has_left_ = leave_sent_ && reason == protocol::Reason::other;
  }
  /// It is sent to another world. If it was leaving, it must leave that one.
  void set_out() {
    leave_sent_ = false;
    confirmed_tick_ = 0;
  }
  /// They were answered in a world that it has left, whose ticks mean nothing here.
  void forget_answered() { undurable_.clear(); }
  /// Null while there is no datagram lane.
  void repeat_inputs_in(RecentInputs* recent) { recent_inputs_ = recent; }
  /// Appends the frames that may go now.
  void write(std::vector<std::byte>& output);

  // As in Client.

  std::uint64_t send(const protocol::Struct& command, std::uint64_t sequence = 0);
  /// A `pinned` one keeps its tick, whatever happens to the world.
  void send_input(SentInput input, std::uint64_t seen, bool pinned = false,
                  std::uint8_t seen_fraction = 0);
  /// Throws what `send_input` would for these.
  [[nodiscard]] std::vector<protocol::Value> input_values(
      std::span<const protocol::Struct> inputs) const;
  void leave();
  void require_player() const;

  [[nodiscard]] bool admitted() const { return admitted_; }
  [[nodiscard]] bool leaving() const { return leaving_; }
  /// The server has confirmed it.
  [[nodiscard]] bool has_left() const { return has_left_; }
  [[nodiscard]] bool full() const { return waiting_bytes_ >= max_waiting_bytes; }
  [[nodiscard]] std::size_t unanswered() const { return unanswered_.size(); }
  [[nodiscard]] std::uint64_t last_command() const { return last_command_; }
  [[nodiscard]] std::uint64_t durable_command() const;
  [[nodiscard]] const std::deque<SentInput>& unconfirmed_inputs() const { return unconfirmed_; }
  [[nodiscard]] std::uint64_t confirmed_input_tick() const { return confirmed_tick_; }
  /// By how many ticks to send input early, which grows when some comes late.
  [[nodiscard]] double input_margin() const { return margin_; }
  [[nodiscard]] std::uint64_t entity() const { return entity_; }
  [[nodiscard]] const std::string& resume_token() const { return resume_; }
  [[nodiscard]] std::chrono::milliseconds grace() const { return grace_; }

 private:
  struct Command {
    std::uint64_t sequence;
    protocol::Value value;
    /// Once it is accepted.
    std::uint64_t tick = 0;
    /// Why the server that has come back cannot take it.
    std::string misfit{};

    /// At least what it adds to a frame.
    [[nodiscard]] std::size_t bytes() const {
      return 64 + (value.words.size() * sizeof(protocol::Word)) + value.data.size();
    }
  };

  /// From `structs_` to these, by names.
  void translate(Command& command, std::span<const protocol::StructSchema> structs) const;
  /// Those that follow the ones that were sent, as far as one frame takes them.
  protocol::Commands next_batch();

  std::optional<protocol::Fields> payload_;
  std::string resume_;
  std::string service_;
  /// If there is one, it gets each input that is sent.
  LoadedPredictor* predictor_;
  std::vector<protocol::StructSchema> structs_;
  bool server_is_durable_ = false;
  std::uint64_t entity_ = 0;
  std::chrono::milliseconds grace_{0};
  bool leaving_ = false;
  bool has_left_ = false;

  std::uint64_t last_command_ = 0;
  std::deque<Command> undurable_;
  std::deque<Command> unanswered_;
  std::size_t waiting_bytes_ = 0;

  std::deque<SentInput> unconfirmed_;
  std::uint64_t confirmed_tick_ = 0;
  double margin_ = 1;

  // On this connection.
  bool admitted_ = false;
  bool leave_sent_ = false;
  std::size_t sent_ = 0;
  std::deque<protocol::Frame> frames_;
  RecentInputs* recent_inputs_ = nullptr;
};

}  // namespace orrery::client
