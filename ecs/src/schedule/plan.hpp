// A module's systems, set up for one world and sorted into stages. Each step goes in the first
// stage of its group after all the earlier steps that it conflicts with or is ordered after. A
// stage is one parallel-for over the pieces of all its steps.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include <orrery/ecs/module.hpp>

#include "schedule/system_step.hpp"

namespace orrery::detail {

class Plan {
 public:
  using Stage = std::vector<Step*>;

  /// Throws Error, naming the systems, if they cannot be ordered or one conflicts with itself.
  Plan(Workspace& workspace, Module module);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() = default;

  void begin_tick();
  void run(Phase phase);
  /// Cleans up after `run` has thrown.
  void discard();

  /// Switches may be changed through it, and nothing else.
  [[nodiscard]] Module& module() { return module_; }
  /// In the order in which they take effect.
  [[nodiscard]] std::span<SystemStep* const> systems() const { return systems_; }
  [[nodiscard]] std::span<const Stage> stages(Phase phase) const {
    return stages_[static_cast<std::size_t>(phase)];
  }

 private:
  /// Some pieces of one step, which one thread runs in a row.
  struct Share {
    Step* step;
    std::size_t first;
    std::size_t end;
  };

  /// Returns the step's stage.
  std::size_t add(std::unique_ptr<Step> step, Phase phase, std::size_t earliest);
  void run(const Stage& stage);
  void share_out(Step& step, std::size_t first_piece);
  void run(const Share& share, unsigned lane) const;

  Workspace* workspace_;
  Module module_;
  Channels channels_;
  std::vector<std::unique_ptr<Step>> steps_;
  std::vector<SystemStep*> systems_;
  std::array<std::vector<Stage>, 3> stages_;
  std::vector<Rows> pieces_;
  /// Work that cannot be split comes first, so that the rest can fill in around it.
  std::vector<Share> shares_;
};

}  // namespace orrery::detail
