// Where the lines of a world's Loggers wait for the end of the tick. Each source has a fixed number
// of slots, which threads claim with a counter, so nobody waits and a flood costs one comparison a
// call.
#pragma once

#include <array>
#include <atomic>
#include <map>
#include <string>

#include <orrery/ecs/logger.hpp>

namespace orrery::detail {

class WorldLog;

class LogSource {
 public:
  explicit LogSource(const WorldLog& log) : log_(&log) {}

  /// Any thread.
  void write(LogLine::Level level, Entity entity, std::string_view format,
             std::span<const Printable> values);
  /// Gives the new lines to the log's sink, in the order of their entities.
  void flush(std::string_view name, std::uint64_t tick);
  /// Call it after `flush`.
  void begin_second() { claimed_ = flushed_ = 0; }

 private:
  struct Slot {
    LogLine::Level level = LogLine::Level::info;
    Entity entity;
    std::string message;
  };

  const WorldLog* log_;
  /// The last is for the line that says that the rest were left out.
  std::array<Slot, Logger::max_lines_per_second + 1> slots_;
  std::atomic<std::size_t> claimed_{0};
  std::size_t flushed_ = 0;
};

/// Only the thread that ticks the world uses it.
class WorldLog final : public Extension {
 public:
  explicit WorldLog(World& world) : tick_rate_(world.settings().tick_rate) {}

  LogSource& source(std::string_view name);
  /// Call it as a tick ends, however it ends. What was written before the tick counts as its own.
  void flush(std::uint64_t tick);

  std::function<void(const LogLine&)> sink;

 private:
  unsigned tick_rate_;
  std::map<std::string, LogSource, std::less<>> sources_;
};

}  // namespace orrery::detail
