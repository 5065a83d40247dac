#include "scripted_bot.hpp"

#include <asio/post.hpp>

#include "lua/api.hpp"

namespace orrery::bots {

ScriptedBot::ScriptedBot(WorkerContext& context, const Assignment& assignment)
    : context_(&context),
      assignment_(assignment),
      bot_(context, assignment, [this] { on_news(); }),
      timer_(context.io) {
  load_script();
}

void ScriptedBot::load_script() {
  const RunOptions& run_options = context_->run_options;
  // Each match has random numbers of its own.
  sandbox_.emplace(run_options.scripts[assignment_.script], run_options.seed,
                   assignment_.bot + (runs_++ << 32U));
  install_api(sandbox_->state(), *this);
}

void ScriptedBot::stop() {
  if (sandbox_) {
    waiting_ = false;
    sandbox_.reset();
    bot_.settle();
    bot_.leave();
  }
}

void ScriptedBot::await(std::function<bool()> condition, double seconds) {
  condition_ = std::move(condition);
  timeout_ = seconds;
}

auto ScriptedBot::wake_up() {
  return [this, turn = turn_](auto... /*error*/) {
    if (turn == turn_) {
      take_turn();
    }
  };
}

void ScriptedBot::take_turn() {
  ++turn_;
  waiting_ = false;
  if (sandbox_ && bot_.start_over()) {
    load_script();
  }
  if (!sandbox_ || bot_.phase() == Bot::Phase::lost) {
    stop();
    return;
  }
  if (bot_.moving()) {
    // On the way, the script could have one world's schema and another's id.
    await([this] { return !bot_.moving(); }, for_ever);
    waiting_ = true;
    return;
  }
  ++context_->turns;
  context_->running = &assignment_;
  const Sandbox::Turn turn = sandbox_->resume();
  context_->running = nullptr;
  bot_.flush();
  if (turn.error) {
    context_->collector.add(
        Problem{std::string(metric::script_errors.name), turn.place, *turn.error, assignment_.bot});
  }
  if (!turn.waiting) {
    stop();
    return;
  }
  constexpr double longer_than_any_run = 1e9;
  if (timeout_ < longer_than_any_run) {
    timer_.expires_after(std::chrono::ceil<Clock::duration>(Seconds(timeout_)));
    timer_.async_wait(wake_up());
  }
  waiting_ = true;
  on_news();
}

void ScriptedBot::on_news() {
  if (waiting_ && (bot_.phase() == Bot::Phase::lost || condition_())) {
    waiting_ = false;
    asio::post(context_->io, wake_up());
  }
}

}  // namespace orrery::bots
