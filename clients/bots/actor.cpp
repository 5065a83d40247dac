#include "actor.hpp"

#include <asio/post.hpp>

#include "lua/api.hpp"

namespace orrery::bots {

Actor::Actor(Camp& camp, const Assignment& assignment)
    : camp_(&camp),
      assignment_(assignment),
      bot_(camp, assignment.bot, [this] { on_news(); }),
      timer_(camp.io) {
  sandbox_.emplace(camp.orders.scripts[assignment.script], camp.orders.seed, assignment.bot);
  install_api(sandbox_->state(), *this);
}

void Actor::stop() {
  if (sandbox_) {
    waiting_ = false;
    sandbox_.reset();
    bot_.settle();
    bot_.leave();
  }
}

void Actor::await(std::function<bool()> condition, double seconds) {
  condition_ = std::move(condition);
  timeout_ = seconds;
}

auto Actor::wake_up() {
  return [this, turn = turn_](auto... /*error*/) {
    if (turn == turn_) {
      take_turn();
    }
  };
}

void Actor::take_turn() {
  ++turn_;
  waiting_ = false;
  if (!sandbox_ || bot_.phase() == Bot::Phase::lost) {
    stop();
    return;
  }
  ++camp_->turns;
  camp_->running = &assignment_;
  const Sandbox::Turn turn = sandbox_->resume();
  camp_->running = nullptr;
  bot_.flush();
  if (turn.error) {
    camp_->tally.add(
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

void Actor::on_news() {
  if (waiting_ && (bot_.phase() == Bot::Phase::lost || condition_())) {
    waiting_ = false;
    asio::post(camp_->io, wake_up());
  }
}

}  // namespace orrery::bots
