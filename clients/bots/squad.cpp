#include "squad.hpp"

#include <algorithm>
#include <deque>
#include <exception>
#include <map>

#include "actor.hpp"

namespace orrery::bots {

struct Squad::State {
  static constexpr std::chrono::milliseconds beat{10};

  void run() {
    try {
      follow_plan(Clock::now());
      await_beat();
      camp.io.run();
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
      if (std::ranges::all_of(actors, &Actor::finished) || (leave_by && now > *leave_by)) {
        camp.io.stop();
      }
      await_beat();
    });
  }

  /// The beats that were missed count too, so that each sample stands for the same length of time.
  void note_lag(Clock::duration late) {
    camp.tally.write([&](Tally::Notes& notes) {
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
      std::ranges::for_each(actors, &Actor::stop);
      camp.tally.close();
      leave_by = now + std::chrono::seconds(1) +
                 std::chrono::ceil<Clock::duration>(camp.orders.latency + camp.orders.jitter);
      return;
    }
    const double second = Seconds(now - camp.started).count();
    for (; !cues.empty() && cues.begin()->first <= second; cues.erase(cues.begin())) {
      cues.begin()->second();
    }
  }

  Camp camp;
  std::deque<Actor> actors;
  std::multimap<double, std::function<void()>> cues;
  asio::steady_timer timer{camp.io};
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

Squad::Squad(const Orders& orders, std::span<const Assignment> plan,
             std::shared_ptr<DroppedTicks> dropped_ticks)
    : state_(std::make_shared<State>()) {
  state_->camp.orders = orders;
  state_->camp.endpoints = client::resolve(orders.address);
  state_->camp.dropped_ticks = std::move(dropped_ticks);
  for (const Assignment& assignment : plan) {
    Actor& actor = state_->actors.emplace_back(state_->camp, assignment);
    state_->cues.emplace(assignment.start, [&actor] { actor.start(); });
    state_->cues.emplace(assignment.stop, [&actor] { actor.stop(); });
  }
}

Squad::~Squad() {
  state_->camp.io.stop();
  if (thread_.joinable()) {
    thread_.join();
  }
}

void Squad::start(Clock::time_point now) {
  state_->camp.started = now;
  thread_ = std::thread([state = state_] { state->run(); });
}

void Squad::dismiss() { state_->dismissed = true; }

bool Squad::check() {
  if (state_->ended && state_->failure) {
    std::rethrow_exception(state_->failure);
  }
  Camp& camp = state_->camp;
  const Assignment* running = camp.running;
  const std::uint64_t turns = camp.turns;
  const bool same_turn = std::exchange(turns_seen_, turns) == turns && running != nullptr;
  checks_in_this_turn_ = same_turn ? checks_in_this_turn_ + 1 : 0;
  // The budget of instructions cannot stop a script that is inside a function such as string.find.
  if (same_turn && checks_in_this_turn_ >= 50 && thread_.joinable()) {
    camp.tally.add(Problem{std::string(metric::script_errors.name),
                           camp.orders.scripts[running->script].name,
                           "the script ran for 5 s without waiting", running->bot});
    thread_.detach();
  }
  return !state_->ended && thread_.joinable();
}

Tally& Squad::tally() { return state_->camp.tally; }

bool Squad::overloaded() const { return state_->overloaded; }

}  // namespace orrery::bots
