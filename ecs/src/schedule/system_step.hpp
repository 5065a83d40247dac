// One system, set up for one world: whether it runs in this tick, and on which rows.
#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <optional>

#include <orrery/ecs/jobs.hpp>
#include <orrery/ecs/schedule.hpp>

#include "schedule/lookup_prefetcher.hpp"
#include "schedule/step.hpp"
#include "schedule/system_needs.hpp"

namespace orrery::detail {

class SystemStep final : public Step {
 public:
  /// Throws Error if the system's parameters conflict with each other.
  SystemStep(Workspace& workspace, Channels& channels, OrderedSystem system);

  [[nodiscard]] const std::string& name() const override { return needs_.name; }
  [[nodiscard]] std::span<const Access> accesses() const override { return needs_.accesses; }
  [[nodiscard]] bool runs_alone() const override;
  [[nodiscard]] bool takes_world() const override { return needs_.takes_world; }
  void prepare(std::vector<Rows>& pieces) override;
  void run(const Rows& piece, unsigned lane) override;
  void add_time(std::chrono::steady_clock::duration time) override;
  void finish() override;
  void discard() override;

  [[nodiscard]] const SystemDefinition& definition() const { return *order_.nesting.front(); }
  [[nodiscard]] std::span<const std::shared_ptr<SpatialIndex>> indexes() const {
    return needs_.indexes;
  }
  /// It is switched on, and this is one of its ticks.
  [[nodiscard]] bool due() const;
  [[nodiscard]] SystemReport report() const;
  [[nodiscard]] std::span<const std::string> warnings() const { return needs_.warnings; }

  /// Asks the conditions of the system and of its groups, if the phase that begins is its own.
  void begin(Phase phase);

  /// Runs `on_create`, unless this world has had the system before.
  void create();
  /// Runs `on_stop` if it is due, and `on_destroy`.
  void destroy();

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] bool enabled() const;
  [[nodiscard]] std::uint64_t tick() const { return needs_.workspace.world.time().tick; }
  [[nodiscard]] bool requirements_met();
  void set_running(bool running);
  void call(Hook hook) const;
  void join_queries(std::uint64_t version);
  void run_serially(unsigned lane);
  void run_rows(const Rows& rows, unsigned lane);
  void run_task(const Rows& rows, unsigned lane, std::span<const Position> positions = {});
  void reclaim_temporary_ids();

  OrderedSystem order_;
  SystemNeeds needs_;
  std::unique_ptr<System> system_;
  bool has_rows_ = false;
  bool by_spans_ = false;
  bool looks_ahead_ = false;
  LookupPrefetcher prefetcher_;
  /// Holds for the system's own jobs. The world's is the tick thread's while other systems run.
  Safety job_safety_;
  std::unique_ptr<Jobs> jobs_;
  /// For a serial run: a bit for each entity index.
  std::vector<std::uint64_t> pending_;

  bool wanted_ = true;
  bool ran_ = false;
  std::uint64_t version_ = 0;
  Random random_{0};
  std::uint64_t runs_ = 0;
  std::atomic<Clock::rep> time_{0};
  Clock::rep earlier_time_ = 0;
};

}  // namespace orrery::detail
