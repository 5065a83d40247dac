#include "persistence/replay_advice.hpp"

#include <cerrno>

#include <fmt/format.h>

#include <orrery/protocol/printable.hpp>

namespace orrery::server {
namespace {

std::string shell_word(std::string_view text) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=./:,";
  if (!text.empty() && text.find_first_not_of(plain) == std::string_view::npos) {
    return std::string(text);
  }
  std::string word = "'";
  for (const char letter : protocol::printable(text)) {
    word += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  }
  return word + "'";
}

}  // namespace

std::string replay_advice(const std::string& directory) {
  return fmt::format("To rebuild the world as it was just before:\n  {} replay {} --to-tick ",
                     shell_word(program_invocation_name), shell_word(directory));
}

std::string simulate_advice(const Application& application, const OpenOptions& options) {
  const std::string_view scene = options.scene.empty() && !application.scenes.empty()
                                     ? application.scenes.front().name
                                     : options.scene;
  std::string advice = fmt::format(
      "To rebuild the world as it was just before, but for players and admins, whom only "
      "--data-dir records:\n  {} simulate {} --seed {} --tick-rate {}",
      shell_word(program_invocation_name), shell_word(scene), options.simulation.world.seed,
      options.simulation.world.tick_rate);
  for (const std::string& assignment : options.simulation.overrides) {
    advice += " --set " + shell_word(assignment);
  }
  return advice + " --ticks ";
}

}  // namespace orrery::server
