// The flags of a run, and the orders that they make.
#pragma once

#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include <orrery/client/options.hpp>

#include "orders.hpp"

namespace orrery::bots {

class Flags {
 public:
  void declare(CLI::App& app);

  // These throw std::invalid_argument.
  /// Call it once the flags are parsed.
  const Orders& orders();
  [[nodiscard]] std::vector<Assignment> plan() const { return make_plan(orders_.stages, weights_); }
  /// Catches a misspelt metric before the run, and not after it.
  void require_recorded(const std::string& threshold) const;

 private:
  void declare_load(CLI::App& app);
  void declare_behaviour(CLI::App& app);
  void add_script(const std::string& text);

  Orders orders_;
  client::Options connection_;
  Stage steady_;
  std::vector<unsigned> weights_;
};

}  // namespace orrery::bots
