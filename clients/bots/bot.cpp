#include "bot.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

namespace orrery::bots {
namespace {

constexpr std::size_t max_events = 1024;
constexpr std::size_t max_unanswered_commands = 4096;

void require(bool condition, const char* otherwise) {
  if (!condition) {
    throw std::invalid_argument(otherwise);
  }
}

std::minstd_rand generator_for(std::uint32_t seed, std::uint64_t id) {
  std::seed_seq sequence{seed, static_cast<std::uint32_t>(id)};
  return std::minstd_rand(sequence);
}

auto is_named(std::string_view name) {
  return [name](const Bot::Event& event) { return name.empty() || event.value.name == name; };
}

}  // namespace

Bot::Bot(WorkerContext& context, const Assignment& assignment, std::function<void()> on_news)
    : context_(&context),
      id_(assignment.bot),
      decodes_(assignment.decodes),
      on_news_(std::move(on_news)),
      random_(generator_for(context.run_options.seed, id_)),
      link_(context.io, context.run_options.latency, context.run_options.jitter,
            static_cast<std::uint32_t>(random_()), [this](const std::string& mistake) {
              mistake_ = mistake;
              leave();
            }) {}

void Bot::connect(const Role& role) {
  require(phase_ == Phase::offline, "the bot is connected already");
  require(!role.join || role.service.empty(), "a bot is a player or a service, and not both");
  // These check the lengths.
  protocol::encode(protocol::Hello{.token = role.token.value_or("")});
  protocol::encode(protocol::Join{.service = role.service});
  auto connection = std::make_unique<client::Connection>(
      context_->io,
      client::Session("orrery-bots", options_for(role), session_events(),
                      {decodes_ ? context_->reader : nullptr}),
      [this](const std::string& why) { on_end(why); },
      [this](const std::string& why) { on_loss(why); });
  link_.clear();
  previous_ = std::exchange(connection_, std::move(connection));
  view_to_place_ = role.view && context_->run_options.view;
  noted_ = {};
  noted_prediction_ = {};
  prediction_problem_.clear();
  mistake_.clear();
  unanswered_.clear();
  unseen_.clear();
  events_.clear();
  enter(Phase::joining);
  token_ = role.token;
  connection_->use_token(
      [this] { return token_ ? *token_ : context_->run_options.tokens.current_for(id_); });
  connection_->use_link(link_);
  connection_->open(context_->run_options.address, context_->endpoints);
}

client::Options Bot::options_for(const Role& role) {
  const RunOptions& run_options = context_->run_options;
  client::Options options{
      .encoding = run_options.encoding,
      .tls = run_options.tls,
      .world = role.world.value_or(run_options.world),
      .join = role.join,
      .service = role.service,
      .on_answer = [this](const protocol::Answer& answer) { on_answer(answer); },
      .on_event = [this](std::uint64_t tick,
                         const protocol::Struct& value) { on_event(tick, value); },
      .predictor = role.join ? run_options.predictor : ""};
  options.queue = role.service.empty() && !role.world ? run_options.queue : "";
  options.udp = run_options.udp;
  // One with a view of its own waits for the welcome, which says where the world is.
  options.views.resize(role.view && !run_options.view ? 1 : 0);
  return options;
}

client::SessionEvents Bot::session_events() {
  return {.welcomed = [this] { on_welcome(); },
          .admitted = [this] { on_admitted(); },
          .snapshot_applied = [this](Clock::time_point now) { on_snapshot(now); },
          .clock_read = [this](Clock::time_point sent_at, Clock::time_point now,
                               std::uint64_t clock) { on_pong(sent_at, now, clock); },
          .sent_on = [this] { on_sent_on(); }};
}

void Bot::set_token(std::string token) {
  protocol::encode(protocol::Hello{.token = token});
  token_ = std::move(token);
}

void Bot::disconnect() {
  require_connected();
  enter(Phase::away);
  connection_->suspend();
}

void Bot::resume() {
  require(phase_ == Phase::away, "the bot has not disconnected");
  enter(Phase::resuming);
  connection_->resume();
}

void Bot::leave() {
  if (phase_ == Phase::offline || phase_ == Phase::leaving || phase_ == Phase::lost) {
    return;
  }
  client::Participant& participant = connection_->session().participant();
  const bool player = admitted_ && !participant.resume_token().empty();
  link_.throttle(std::nullopt);
  enter(Phase::leaving);
  if (player) {
    participant.leave();
    connection_->write();
  } else {
    connection_->hang_up();
  }
}

void Bot::set_views(std::vector<protocol::View> views) {
  require_connected();
  connection_->set_views(std::move(views));
}

std::uint64_t Bot::send_input(std::vector<protocol::Struct> inputs) {
  const Clock::time_point now = Clock::now();
  const std::uint64_t tick = session().input_tick(now);
  connection_->session().participant().send_input({tick, std::move(inputs)},
                                                  session().replica().tick());
  note_input(tick, now);
  return tick;
}

std::size_t Bot::pace_input(const std::vector<protocol::Struct>& inputs) {
  const Clock::time_point now = Clock::now();
  std::ignore = session().participant().input_values(inputs);
  const auto input_for = [&](std::uint64_t tick) {
    note_input(tick, now);
    return inputs;
  };
  // A script sees the replica itself, with nothing interpolated.
  const double seen = std::min(static_cast<double>(session().replica().tick()), 0x1p53);
  return connection_->session().pace_input(input_for, seen, now);
}

void Bot::note_input(std::uint64_t tick, Clock::time_point now) {
  if (admitted_) {
    context_->collector.add(metric::inputs);
    if (unconfirmed_.size() < client::Participant::max_unconfirmed_inputs) {
      unconfirmed_.push_back({tick, now});
    }
  }
}

std::uint64_t Bot::send(const protocol::Struct& command) {
  std::ignore = session();
  const std::uint64_t sequence = connection_->session().participant().send(command);
  unanswered_.push_back({sequence, Clock::now()});
  context_->collector.add(metric::commands);
  return sequence;
}

void Bot::flush() {
  if (connection_) {
    connection_->write();
  }
}

bool Bot::has_event(std::string_view name) const {
  return std::ranges::any_of(events_, is_named(name));
}

std::optional<Bot::Event> Bot::take_event(std::string_view name) {
  const auto found = std::ranges::find_if(events_, is_named(name));
  if (found == events_.end()) {
    return std::nullopt;
  }
  Event event = std::move(*found);
  events_.erase(found);
  return event;
}

// Without this, a server that has frozen would look healthy.
void Bot::settle() {
  const Clock::time_point now = Clock::now();
  const bool had_time =
      now - phase_began_ >= std::min<Seconds>(Seconds(5), (now - context_->started) / 2);
  if (phase_ == Phase::joining && had_time && !connection_->session().route().waiting()) {
    note_problem(admitted_ ? metric::starved : metric::failed,
                 admitted_ ? "no snapshot ever came" : "the server had not let it in by the end");
  } else if (phase_ == Phase::resuming && had_time && !loss_counted_) {
    note_problem(metric::disconnects, "it had not resumed by the end");
  } else if (phase_ == Phase::online && now - last_snapshot_at_ > longest_interval_) {
    note_time(metric::snapshot_interval, now - last_snapshot_at_);
  }
  if (connection_) {
    note_traffic();
  }
}

bool Bot::start_over() {
  if (phase_ != Phase::lost || !connection_->session().finished() ||
      connection_->session().options().queue.empty()) {
    return false;
  }
  enter(Phase::offline);
  return true;
}

const client::Session& Bot::session() const {
  require(phase_ == Phase::online || phase_ == Phase::away || phase_ == Phase::resuming,
          "the bot is not connected: call bot.connect first");
  return connection_->session();
}

bool Bot::may_send() const {
  return unanswered_.size() < max_unanswered_commands && !session().participant().full();
}

void Bot::require_connected() const {
  require(phase_ != Phase::away, "the bot has disconnected: call bot.resume first");
  std::ignore = session();
}

void Bot::enter(Phase phase) {
  phase_ = phase;
  phase_began_ = Clock::now();
  moving_ = moving_ && phase == Phase::resuming;
  if (phase != Phase::online) {
    set_admitted(false);
    unconfirmed_.clear();
  }
}

void Bot::set_admitted(bool admitted) {
  if (std::exchange(admitted_, admitted) != admitted) {
    context_->collector.online += admitted ? 1 : -1;
  }
}

void Bot::place_view() {
  const double side = context_->run_options.view.value_or(0);
  const protocol::Extent& world = connection_->session().server().extent;
  const auto somewhere = [&](double low, double high) {
    const double play = std::fmax(0, high - low - side);
    return std::midpoint(low, high) + (std::uniform_real_distribution(-0.5, 0.5)(random_) * play);
  };
  connection_->set_views(
      {{somewhere(world.min_x, world.max_x), somewhere(world.min_z, world.max_z), side, side}});
}

void Bot::note_problem(const Metric& count, const std::string& message) {
  context_->collector.add(Problem{std::string(count.name), "", message, id_});
}

// A bot that reads slowly makes its own times long, and they say nothing of the server.
void Bot::note_time(const Metric& time, Clock::duration duration) {
  if (!link_.throttled()) {
    context_->collector.write([&](MetricsCollector::Notes& notes) {
      notes.metrics.record(time.name, 1e3 * Seconds(duration).count());
    });
  }
}

void Bot::note_traffic() {
  const client::Statistics& now = connection_->session().statistics();
  context_->collector.write([&](MetricsCollector::Notes& notes) {
    notes.metrics.add(metric::bytes.name,
                      static_cast<double>(now.bytes_received - noted_.bytes_received));
    notes.metrics.add(metric::snapshots.name,
                      static_cast<double>(now.snapshots - noted_.snapshots));
    if (now.datagrams != noted_.datagrams) {
      notes.metrics.add(metric::datagrams.name,
                        static_cast<double>(now.datagrams - noted_.datagrams));
    }
  });
  for (; noted_.desyncs < now.desyncs; ++noted_.desyncs) {
    note_problem(metric::desyncs, "its replica differed from the server's");
  }
  noted_ = now;
  note_prediction();
}

void Bot::note_prediction() {
  const client::Predictor* predictor = connection_->session().predictor();
  if (predictor == nullptr) {
    return;
  }
  const client::PredictionStatus now = predictor->status();
  const client::PredictionStatus before = std::exchange(noted_prediction_, now);
  context_->collector.write([&](MetricsCollector::Notes& notes) {
    notes.metrics.add(metric::checked.name, static_cast<double>(now.checked - before.checked));
    notes.metrics.add(metric::corrected.name,
                      static_cast<double>(now.corrected - before.corrected));
  });
  // One that the welcome shows is the script's mistake, and is counted as that.
  const std::string problem = predictor->problem();
  if (std::exchange(prediction_problem_, problem) != problem && !problem.empty() &&
      mistake_.empty()) {
    note_problem(metric::script_errors, problem);
  }
}

void Bot::note_effects(Clock::time_point now) {
  const client::Session& current = connection_->session();
  for (; !unseen_.empty() && unseen_.front().number <= current.replica().tick();
       unseen_.pop_front()) {
    note_time(metric::command_to_effect, now - unseen_.front().at);
  }
  const std::deque<client::SentInput>& waiting = current.participant().unconfirmed_inputs();
  for (; !unconfirmed_.empty() &&
         (waiting.empty() || unconfirmed_.front().number < waiting.front().tick);
       unconfirmed_.pop_front()) {
    note_time(metric::input_to_effect, now - unconfirmed_.front().at);
  }
}

void Bot::on_welcome() {
  if (std::exchange(view_to_place_, false)) {
    place_view();
  }
  if (connection_->session().ready()) {
    on_admitted();
  }
}

void Bot::on_admitted() {
  // One that was sent on as it left is admitted only to leave again.
  set_admitted(phase_ != Phase::leaving);
  if (!std::exchange(counted_, true)) {
    context_->collector.write([this](MetricsCollector::Notes& notes) {
      notes.metrics.add(metric::connected.name);
      notes.scene = connection_->session().server().scene;
    });
  }
}

void Bot::on_snapshot(Clock::time_point now) {
  note_traffic();
  if (phase_ == Phase::online) {
    note_time(metric::snapshot_interval, now - last_snapshot_at_);
    longest_interval_ = std::max(longest_interval_, now - last_snapshot_at_);
  } else if (admitted_) {
    const bool resumed = phase_ == Phase::resuming;
    note_time(resumed ? metric::resume : metric::join, now - phase_began_);
    context_->collector.add(moving_ ? metric::moves : metric::resumes, resumed ? 1 : 0);
    const protocol::Welcome& server = connection_->session().server();
    longest_interval_ = std::chrono::nanoseconds(std::chrono::seconds(server.ticks_per_snapshot)) /
                        std::max(1U, server.tick_rate);
    loss_counted_ = false;
    enter(Phase::online);
  }
  last_snapshot_at_ = now;
  note_effects(now);
  on_news_();
}

void Bot::on_pong(Clock::time_point sent_at, Clock::time_point now, std::uint64_t clock) {
  note_time(metric::round_trip, now - sent_at);
  const protocol::Welcome& server = connection_->session().server();
  const auto added = std::chrono::floor<Clock::duration>(context_->run_options.latency / 2);
  context_->collector.add(metric::dropped_ticks,
                          context_->dropped_ticks->add({server.epoch, server.tick_rate,
                                                        sent_at + added, now - added, clock}));
}

void Bot::on_answer(const protocol::Answer& answer) {
  const bool rejected = answer.outcome == protocol::Outcome::rejected;
  if (rejected) {
    note_problem(metric::rejected, answer.reason);
  }
  if (unanswered_.empty() || unanswered_.front().number != answer.sequence) {
    return;
  }
  if (!rejected) {
    unseen_.push_back({answer.tick, unanswered_.front().at});
  }
  unanswered_.pop_front();
  last_answer_ = answer;
  note_effects(Clock::now());
  on_news_();
}

void Bot::on_event(std::uint64_t tick, const protocol::Struct& value) {
  context_->collector.add(metric::events);
  if (events_.size() == max_events) {
    events_.pop_front();
  }
  events_.push_back({tick, value});
  on_news_();
}

void Bot::on_sent_on() {
  // Their ticks are those of the world that it has left.
  unseen_.clear();
  if (phase_ != Phase::leaving) {
    moving_ = phase_ != Phase::joining;
    enter(moving_ ? Phase::resuming : Phase::joining);
  }
}

void Bot::on_loss(const std::string& why) {
  if (phase_ == Phase::leaving) {
    return;
  }
  note_problem(metric::disconnects, why);
  loss_counted_ = true;
  // Its script may go on only once it has had a snapshot.
  enter(phase_ == Phase::joining ? Phase::joining : Phase::resuming);
}

void Bot::on_end(const std::string& why) {
  note_traffic();
  if (connection_->session().finished()) {
    context_->collector.add(metric::matches);
  } else if (phase_ != Phase::leaving && !loss_counted_) {
    note_problem(phase_ == Phase::joining && !admitted_ ? metric::failed : metric::disconnects,
                 why);
  }
  loss_counted_ = false;
  enter(phase_ == Phase::leaving ? Phase::offline : Phase::lost);
  on_news_();
}

}  // namespace orrery::bots
