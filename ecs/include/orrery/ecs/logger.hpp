// Writing to the log from a system or a handler:
//
//   void starve(const Health& health, Logger log) {
//     if (health.points < 0) log.warn("{} is below zero", health);
//   }
//
// Each line is stamped with the tick, the system and the entity. Logging never waits, and changes
// nothing in the world. A line that nobody will read, as during a recovery, is not even formatted.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include <orrery/ecs/detail/intake.hpp>
#include <orrery/ecs/text.hpp>

namespace orrery {

struct LogLine {
  enum class Level : std::uint8_t { info, warning, error };

  Level level = Level::info;
  std::uint64_t tick = 0;
  /// As in "system 'burn'".
  std::string_view source;
  /// The one that a system was at, or the sender of a command.
  Entity entity;
  std::string_view message;

  /// As in "tick 7, system 'burn', entity 4294967296: too hot".
  [[nodiscard]] std::string text() const;
};

/// The sink gets the world's lines as each tick ends, on the thread that runs it. With none they
/// are dropped. A server sets its own.
void set_log_sink(World& world, std::function<void(const LogLine&)> sink);

namespace detail {
class LogSource;
}

/// A parameter of systems and handlers. Their jobs may use it too.
class Logger {
 public:
  /// For each system or handler, in a second of simulated time. One more says that the rest were
  /// left out. Which entities get these lines depends on the threads.
  static constexpr std::size_t max_lines_per_second = 10;
  /// The rest of a longer message is cut off.
  static constexpr std::size_t max_message_bytes = 1024;

  /// For code that has only the World, such as a hook.
  Logger(World& world, std::string_view source, Entity entity = {});

  // Each `{}` stands for the next value, as `to_text` gives it. Values left over go at the end.
  template <class... Values>
  void info(std::string_view format, const Values&... values) const {
    write(LogLine::Level::info, format, Printables<Values...>{detail::Printable(values)...});
  }
  template <class... Values>
  void warn(std::string_view format, const Values&... values) const {
    write(LogLine::Level::warning, format, Printables<Values...>{detail::Printable(values)...});
  }
  template <class... Values>
  void error(std::string_view format, const Values&... values) const {
    write(LogLine::Level::error, format, Printables<Values...>{detail::Printable(values)...});
  }

 private:
  friend detail::Parameter<Logger>;

  template <class... Values>
  using Printables = std::array<detail::Printable, sizeof...(Values)>;

  void write(LogLine::Level level, std::string_view format,
             std::span<const detail::Printable> values) const;

  detail::LogSource* source_;
  Entity entity_;
};

namespace detail {

template <>
struct Parameter<Logger> {
  static constexpr unsigned need = needs::nothing;
  explicit Parameter(SystemSetup& setup)
      : logger(setup.host(), "system '" + std::string(setup.system_name()) + "'") {}
  [[nodiscard]] auto open(const Task& task) const {
    return [this, &task](std::size_t row) {
      Logger own = logger;
      own.entity_ = task.by_spans ? Entity{} : task.entities[row];
      return own;
    };
  }
  Logger logger;
};

template <>
struct Argument<Logger> {
  static Logger from(const Call& call) {
    return {*call.world, "the handler of " + std::string(call.command), call.sender};
  }
};

}  // namespace detail

}  // namespace orrery
