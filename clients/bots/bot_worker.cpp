#include "bot_worker.hpp"

#include <algorithm>
#include <deque>
#include <exception>
#include <map>

#include "scripted_bot.hpp"

namespace orrery::bots {

struct BotWorker::State {
  static constexpr std::chrono::milliseconds beat{10};

  void run() {
    try {
      follow_plan(Clock::now());
      await_beat();
      watch_host();
      context.io.run();
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    // One hiccup may be a quarter of a short run.
    overloaded = lag.percentile(75) > most_lag_ms && time_late >= std::chrono::seconds(2);
    ended = true;
  }

  void await_beat() {
    timer.expires_after(beat);
    timer.async_wait([this](std::error_code /*never cancelled*/) {
      const Clock::time_point now = Clock::now();
      if (!leave_by) {
        note_lag(now - timer.expiry());
        follow_plan(now);
      }
      if (std::ranges::all_of(scripted_bots, &ScriptedBot::finished) ||
          (leave_by && now > *leave_by)) {
        context.io.stop();
      }
      await_beat();
    });
  }

  /// Bots that connect anew share one answer, so that thousands do not ask the name server.
  void watch_host() {
    lookup_timer.expires_after(std::chrono::seconds(1));
    lookup_timer.async_wait([this](std::error_code /*never cancelled*/) {
      lookup.start(context.run_options.address,
                   [this](const client::Endpoints& found, const std::string& /*problem*/) {
                     context.endpoints = found.empty() ? context.endpoints : found;
                   });
      watch_host();
    });
  }

  /// The beats that were missed count too, so that each sample stands for the same length of time.
  void note_lag(Clock::duration late) {
    context.collector.write([&](MetricsCollector::Notes& notes) {
      for (; late >= Clock::duration::zero(); late -= beat) {
        const double milliseconds = 1e3 * Seconds(late).count();
        lag.add(milliseconds);
        time_late += milliseconds > most_lag_ms ? beat : Clock::duration::zero();
        notes.metrics.record(metric::bot_lag.name, milliseconds);
      }
    });
  }

  void follow_plan(Clock::time_point now) {
    if (dismissed) {
      std::ranges::for_each(scripted_bots, &ScriptedBot::stop);
      context.collector.close();
      leave_by = now + std::chrono::seconds(1) +
                 std::chrono::ceil<Clock::duration>(context.run_options.latency +
                                                    context.run_options.jitter);
      return;
    }
    const double second = Seconds(now - context.started).count();
    for (; !cues.empty() && cues.begin()->first <= second; cues.erase(cues.begin())) {
      cues.begin()->second();
    }
  }

  WorkerContext context;
  std::deque<ScriptedBot> scripted_bots;
  std::multimap<double, std::function<void()>> cues;
  asio::steady_timer timer{context.io};
  client::HostLookup lookup{context.io};
  asio::steady_timer lookup_timer{context.io};
  std::optional<Clock::time_point> leave_by;
  static constexpr double most_lag_ms = 100;
  Histogram lag;
  Clock::duration time_late{};

  std::atomic<bool> dismissed = false;
  std::atomic<bool> overloaded = false;
  std::atomic<bool> ended = false;
  /// Others may read it once it has ended.
  std::exception_ptr failure;
};

BotWorker::BotWorker(const RunOptions& run_options, std::span<const Assignment> plan,
                     std::shared_ptr<DroppedTicks> dropped_ticks)
    : state_(std::make_shared<State>()) {
  state_->context.run_options = run_options;
  state_->context.endpoints = client::resolve(run_options.address);
  state_->context.dropped_ticks = std::move(dropped_ticks);
  for (const Assignment& assignment : plan) {
    ScriptedBot& scripted = state_->scripted_bots.emplace_back(state_->context, assignment);
    state_->cues.emplace(assignment.start, [&scripted] { scripted.start(); });
    state_->cues.emplace(assignment.stop, [&scripted] { scripted.stop(); });
  }
}

BotWorker::~BotWorker() {
  state_->context.io.stop();
  if (thread_.joinable()) {
    thread_.join();
  }
}

void BotWorker::start(Clock::time_point now) {
  state_->context.started = now;
  thread_ = std::thread([state = state_] { state->run(); });
}

void BotWorker::dismiss() { state_->dismissed = true; }

bool BotWorker::check() {
  if (state_->ended && state_->failure) {
    std::rethrow_exception(state_->failure);
  }
  WorkerContext& context = state_->context;
  const Assignment* running = context.running;
  const std::uint64_t turns = context.turns;
  const bool same_turn = std::exchange(turns_seen_, turns) == turns && running != nullptr;
  checks_in_this_turn_ = same_turn ? checks_in_this_turn_ + 1 : 0;
  // The budget of instructions cannot stop a script that is inside a function such as string.find.
  if (same_turn && checks_in_this_turn_ >= 50 && thread_.joinable()) {
    context.collector.add(Problem{std::string(metric::script_errors.name),
                                  context.run_options.scripts[running->script].name,
                                  "the script ran for 5 s without waiting", running->bot});
    thread_.detach();
  }
  return !state_->ended && thread_.joinable();
}

MetricsCollector& BotWorker::collector() { return state_->context.collector; }

bool BotWorker::overloaded() const { return state_->overloaded; }

}  // namespace orrery::bots
