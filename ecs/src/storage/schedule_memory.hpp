// What a world remembers of its systems. It lives in the world and goes by the systems' names, so a
// copy of the world, given a new schedule, carries on exactly where the original is.
#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <string>
#include <vector>

#include <orrery/ecs/commands.hpp>
#include <orrery/ecs/detail/registry.hpp>

namespace orrery::detail {

/// One component's packed values as a reactive system last saw them, by entity index.
struct Shadow {
  /// 0 where it saw none.
  std::vector<std::uint32_t> generations;
  /// Values of one size, end to end.
  std::string values;
  /// Used instead for a buffer.
  std::vector<std::string> buffers;
};

struct SystemMemory {
  bool created = false;
  bool running = false;
  /// The change filter passes what was written after this.
  std::uint64_t last_version = 0;
  std::map<ComponentId, Shadow> shadows;
};

struct DeferredCommands {
  std::string system;
  Playback point;
  /// When they were recorded.
  std::uint64_t tick;
  CommandBuffer buffer;
  /// If no system records into it any more, it goes once it has been played.
  bool in_use;
};

struct ScheduleMemory {
  std::map<std::string, SystemMemory, std::less<>> systems;
  /// In the order of their systems.
  std::list<DeferredCommands> deferred;
  /// By the tick that they are due in.
  std::map<std::uint64_t, CommandBuffer> delayed{};
  /// Every LocalToWorld was up to date at this version.
  std::uint64_t transforms_version = 0;
};

}  // namespace orrery::detail
