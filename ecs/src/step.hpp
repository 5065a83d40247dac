// One system, set up for one world: what it accesses, which rows it runs on, and the buffers that
// it fills. The schedule calls it from the tick thread, except for `run`.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <orrery/ecs/commands.hpp>
#include <orrery/ecs/detail/system.hpp>
#include <orrery/ecs/world.hpp>

#include "lookup_prefetcher.hpp"
#include "spatial_index.hpp"

namespace orrery::detail {

/// What a schedule's systems have in common.
struct Workspace {
  World& world;
  unsigned lanes;
  bool wide;
  std::deque<SpatialIndex> indexes{};
  /// This tick's values, by list identity.
  std::map<const void*, std::vector<std::byte>> lists{};
};

class Step final : private SystemSetup {
 public:
  /// Throws Error if the system's parameters conflict with each other.
  Step(Workspace& workspace, const SystemDefinition& definition);
  /// A step that brings an index up to date. Being a step lets it run beside unrelated systems.
  Step(Workspace& workspace, SpatialIndex& index, std::string name);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::span<SpatialIndex* const> indexes() const { return indexes_; }
  /// True if the result could depend on which of the two runs first.
  [[nodiscard]] bool conflicts_with(const Step& other) const;

  /// Splits this tick's work into pieces that may run at the same time.
  std::span<const Rows> prepare();
  void run(const Rows& rows, unsigned lane) const;
  /// Publishes what the pieces pushed to lists.
  void finish();
  /// Returns how many commands were skipped.
  std::size_t play_commands();
  void discard();

 private:
  struct Access {
    /// A component type, a list's identity or an index.
    const void* what;
    bool writes;
    Filter rows;

    [[nodiscard]] bool conflicts_with(const Access& other) const {
      return what == other.what && (writes || other.writes) && !rows.excludes(other.rows);
    }
  };

  struct ListOutput {
    KeyedRecords records;
    std::size_t value_size;
    std::vector<std::byte>* list;
  };

  Registry& registry() override { return workspace_->world.storage().registry(); }
  Filter& filter() override { return filter_; }
  ComponentId column(const ComponentType& type, bool writes) override;
  const Selection& lookup(const ComponentType& type, Filter filter) override;
  const PointTree& spatial_index(Filter filter) override;
  CommandBuffer& commands() override;
  KeyedRecords& list_writer(const void* list, std::size_t value_size) override;
  std::vector<std::byte>& list_reader(const void* list) override;

  void claim_columns();
  void refuse_temporary_ids(const Rows& rows) const;
  void run_batch(const Rows& rows, unsigned lane) const;
  [[noreturn]] void fail(const std::string& problem) const;
  [[noreturn]] void rethrow_named() const;

  Workspace* workspace_;
  std::string name_;
  Filter filter_;
  std::vector<std::pair<ComponentId, bool>> columns_;
  std::vector<Access> accesses_;
  std::deque<Selection> lookups_;
  LookupPrefetcher prefetcher_{workspace_->world.storage()};
  std::vector<SpatialIndex*> indexes_;
  std::deque<ListOutput> outputs_;
  CommandBuffer commands_;
  bool takes_commands_ = false;
  std::unique_ptr<System> system_;
  /// Empty for a system that runs once per tick.
  std::optional<Selection> selection_;

  std::vector<Rows> pieces_;
  std::uint64_t version_ = 0;
  Random random_{0};
};

}  // namespace orrery::detail
