// A bot and the script that drives it. The script runs in turns: each ends when it waits, and the
// next begins when what it waits for has happened.
#pragma once

#include <functional>
#include <limits>
#include <optional>

#include "bot.hpp"
#include "lua/sandbox.hpp"

namespace orrery::bots {

class ScriptedBot {
 public:
  static constexpr double for_ever = std::numeric_limits<double>::infinity();

  ScriptedBot(WorkerContext& context, const Assignment& assignment);

  void start() { take_turn(); }
  /// Ends the script, and the bot leaves.
  void stop();
  [[nodiscard]] bool finished() const { return !sandbox_ && bot_.phase() != Bot::Phase::leaving; }

  // For the script's functions.
  [[nodiscard]] Bot& bot() { return bot_; }
  [[nodiscard]] WorkerContext& context() { return *context_; }
  [[nodiscard]] const Assignment& assignment() const { return assignment_; }
  /// Says when the next turn is. The script must then yield.
  void await(std::function<bool()> condition, double seconds);

 private:
  void load_script();
  void take_turn();
  void on_news();
  auto wake_up();

  WorkerContext* context_;
  Assignment assignment_;
  Bot bot_;
  std::optional<Sandbox> sandbox_;
  asio::steady_timer timer_;
  std::function<bool()> condition_;
  double timeout_ = 0;
  bool waiting_ = false;
  /// A wake-up that was meant for an earlier turn is ignored.
  std::uint64_t turn_ = 0;
  std::uint64_t runs_ = 0;
};

}  // namespace orrery::bots
