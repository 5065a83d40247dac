// One bot's dealings with the server, measured. It is a full client: unless the run has only a
// share of them do so, it decodes every block into a replica of its own and checks every checksum.
// Nothing here waits, and what does not fit the bot's phase throws std::invalid_argument.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "connection.hpp"
#include "poor_link.hpp"
#include "worker_context.hpp"

namespace orrery::bots {

class Bot {
 public:
  /// Joining and resuming last until the first snapshot after it is let in. A bot that is `lost`
  /// was refused, or its connection ended for good.
  enum class Phase : std::uint8_t { offline, joining, online, away, resuming, leaving, lost };

  struct Role {
    std::optional<protocol::Fields> join;
    std::string service;
    // These replace those of the run's options.
    std::optional<std::string> token;
    std::optional<std::string> world;
    /// It starts with the view of the run's options, and not with none.
    bool view = true;
  };

  struct Event {
    std::uint64_t tick;
    protocol::Struct value;
  };

  /// `on_news` is called from inside the connection, and must not act on the bot.
  Bot(WorkerContext& context, const Assignment& assignment, std::function<void()> on_news);

  void connect(const Role& role);
  /// For its reconnections, until the next `connect`.
  void set_token(std::string token);
  void disconnect();
  void resume();
  /// A player tells the server, unless it cannot.
  void leave();
  void throttle(std::optional<double> bytes_per_second) { link_.throttle(bytes_per_second); }

  void set_views(std::vector<protocol::View> views);
  std::uint64_t send_input(std::vector<protocol::Struct> inputs);
  /// As in Client.
  std::size_t pace_input(const std::vector<protocol::Struct>& inputs);
  std::uint64_t send(const protocol::Struct& command);
  /// Writes what the last three have queued.
  void flush();
  /// The oldest of this name, or of any if it is empty.
  [[nodiscard]] bool has_event(std::string_view name) const;
  std::optional<Event> take_event(std::string_view name);

  /// Counts what it was still waiting for when its time was up.
  void settle();

  /// If the match that it had from a queue has ended, it is ready to connect anew.
  bool start_over();
  /// It is resuming in another world, of which it has had no snapshot yet.
  [[nodiscard]] bool moving() const { return moving_; }
  [[nodiscard]] Phase phase() const { return phase_; }
  /// It must have joined, but may be away.
  [[nodiscard]] const client::Session& session() const;
  void require_connected() const;
  [[nodiscard]] bool may_send() const;
  /// Every command has its answer, and the replica shows its effect.
  [[nodiscard]] bool commands_done() const { return unanswered_.empty() && unseen_.empty(); }
  [[nodiscard]] const protocol::Answer& last_answer() const { return last_answer_; }
  /// Why the last `connect` could not be what the script meant, or nothing.
  [[nodiscard]] const std::string& mistake() const { return mistake_; }

 private:
  /// By a sequence number or a tick.
  struct Sent {
    std::uint64_t number;
    Clock::time_point at;
  };

  client::Options options_for(const Role& role);
  client::SessionEvents session_events();
  void enter(Phase phase);
  void set_admitted(bool admitted);
  void place_view();
  void note_problem(const Metric& count, const std::string& message);
  void note_time(const Metric& time, Clock::duration duration);
  void note_input(std::uint64_t tick, Clock::time_point now);
  void note_traffic();
  void note_prediction();
  void note_effects(Clock::time_point now);

  void on_welcome();
  void on_admitted();
  void on_snapshot(Clock::time_point now);
  void on_pong(Clock::time_point sent_at, Clock::time_point now, std::uint64_t clock);
  void on_answer(const protocol::Answer& answer);
  void on_event(std::uint64_t tick, const protocol::Struct& value);
  void on_sent_on();
  void on_loss(const std::string& why);
  void on_end(const std::string& why);

  WorkerContext* context_;
  std::uint64_t id_;
  bool decodes_;
  std::function<void()> on_news_;
  std::minstd_rand random_;
  PoorLink link_;
  std::unique_ptr<client::Connection> connection_;
  /// Kept until its cancelled handlers have surely run.
  std::unique_ptr<client::Connection> previous_;

  Phase phase_ = Phase::offline;
  Clock::time_point phase_began_;
  bool admitted_ = false;
  bool counted_ = false;
  bool loss_counted_ = false;
  bool view_to_place_ = false;
  bool moving_ = false;
  std::string mistake_;
  /// Without one, it has its share of the run's.
  std::optional<std::string> token_;

  client::Statistics noted_;
  client::PredictionStatus noted_prediction_;
  std::string prediction_problem_;
  Clock::time_point last_snapshot_at_;
  Clock::duration longest_interval_{};
  std::deque<Sent> unanswered_;
  std::deque<Sent> unseen_;
  std::deque<Sent> unconfirmed_;
  protocol::Answer last_answer_;
  std::deque<Event> events_;
};

}  // namespace orrery::bots
