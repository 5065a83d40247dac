// The flags of a run, and the options that they make.
#pragma once

#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include <orrery/client/options.hpp>

#include "run_options.hpp"

namespace orrery::bots {

class Flags {
 public:
  void declare(CLI::App& app);

  // These throw std::invalid_argument.
  /// Call it once the flags are parsed.
  const RunOptions& run_options();
  [[nodiscard]] std::vector<Assignment> plan() const {
    return make_plan(run_options_.stages, weights_, run_options_.decode);
  }
  /// Catches a misspelt metric before the run, and not after it.
  void require_recorded(const std::string& threshold) const;

 private:
  void declare_load(CLI::App& app);
  void declare_behaviour(CLI::App& app);
  void add_script(const std::string& text);

  RunOptions run_options_;
  client::Options connection_;
  client::TokenFile token_file_;
  Stage steady_;
  std::vector<unsigned> weights_;
};

}  // namespace orrery::bots
