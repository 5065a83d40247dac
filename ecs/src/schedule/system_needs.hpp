// Everything that one system's parameters asked for, and from that, what it reads and writes.
#pragma once

#include <deque>
#include <list>
#include <memory>
#include <string>
#include <vector>

#include "schedule/observer.hpp"
#include "schedule/system_order.hpp"
#include "schedule/workspace.hpp"

namespace orrery::detail {

struct SystemNeeds final : SystemSetup {
  struct OtherQuery {
    Role role;
    std::shared_ptr<QueryCore> core;
  };

  struct Output {
    KeyedRecords records;
    std::size_t value_size;
    Channel* channel;
  };

  SystemNeeds(Workspace& shared, Channels& all_channels, const OrderedSystem& system);
  SystemNeeds(const SystemNeeds&) = delete;
  SystemNeeds& operator=(const SystemNeeds&) = delete;
  ~SystemNeeds() override;

  QueryCore& rows() override { return own; }
  std::shared_ptr<QueryCore> query(Role role) override;
  const PointTree& spatial_index(Filter filter) override;
  const ObservedChanges& observe(const ComponentType& type) override;
  CommandBuffer& commands(std::optional<Playback> point) override;
  KeyedRecords& channel_writer(const void* channel, std::size_t value_size) override;
  Channel& channel_reader(const void* channel, const char* kind, bool writes) override;
  World& whole_world() override;
  void uses_jobs() override { takes_jobs = true; }
  void uses(const void* resource, bool writes) override;
  void takes_copy_of(const ComponentType& type) override;
  World& host() override { return workspace.world; }
  [[nodiscard]] unsigned lanes() const override { return workspace.pool.threads(); }
  [[nodiscard]] std::string_view system_name() const override { return name; }
  JobPool& pool() override { return workspace.pool; }
  [[nodiscard]] bool wide() const override { return workspace.wide; }

  /// Call it once every parameter has been made. Like the calls above, it throws an Error that
  /// reads on from the system's name if the parameters are at odds.
  void seal(bool has_rows);

  Workspace& workspace;
  Channels& channels;
  const std::string& name;
  SystemMemory& memory;
  Playback next_point;

  QueryCore own;
  std::vector<OtherQuery> others;
  std::vector<std::shared_ptr<SpatialIndex>> indexes;
  std::deque<Observer> observers;
  std::vector<DeferredCommands*> buffers;
  std::deque<Output> outputs;
  std::vector<Access> accesses;
  std::vector<std::string> warnings;
  bool takes_world = false;
  bool takes_jobs = false;
  /// It writes beyond its own rows, so one thread must take them all.
  bool serial = false;
};

}  // namespace orrery::detail
