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

/// One line that a Logger wrote, as a log sink gets it. Its texts are valid only during that call.
struct LogLine {
  /// How serious a line is.
  enum class Level : std::uint8_t {
    info,     ///< Written by Logger::info.
    warning,  ///< Written by Logger::warn.
    error     ///< Written by Logger::error.
  };

  /// How serious this line is.
  Level level = Level::info;
  /// The tick in which the line was written.
  std::uint64_t tick = 0;
  /// What wrote the line, as in "system 'burn'".
  std::string_view source;
  /// The entity that the system was processing, or the sender of the command.
  Entity entity;
  /// The text, with its values filled in.
  std::string_view message;

  /// Returns the whole line, as in "tick 7, system 'burn', entity 4294967296: too hot".
  [[nodiscard]] std::string text() const;
};

/// Sets the function that gets a world's log lines as each tick ends, on the thread that runs the
/// tick. With no sink, the lines are dropped. A server sets its own.
void set_log_sink(World& world, std::function<void(const LogLine&)> sink);

namespace detail {
class LogSource;
}

/// A parameter of systems and handlers that writes to the server's log. Their jobs may use it too.
///
/// In a format, each `{}` stands for the next value, as to_text() gives it. Values that are left
/// over go at the end.
class Logger {
 public:
  /// The most lines that one system or handler may write in a second of simulated time. One more
  /// line then says that the rest were left out. Which entities' lines are kept depends on the
  /// threads.
  static constexpr std::size_t max_lines_per_second = 10;
  /// The length at which a message is cut off.
  static constexpr std::size_t max_message_bytes = 1024;

  /// Makes one in code that has only the World, such as a hook. Its lines name `source` as their
  /// writer.
  Logger(World& world, std::string_view source, Entity entity = {});

  /// Logs something normal, as in `log.info("{} has won", player)`.
  template <class... Values>
  void info(std::string_view format, const Values&... values) const {
    write(LogLine::Level::info, format, Printables<Values...>{detail::Printable(values)...});
  }
  /// Logs a warning, with a format as for `info`.
  template <class... Values>
  void warn(std::string_view format, const Values&... values) const {
    write(LogLine::Level::warning, format, Printables<Values...>{detail::Printable(values)...});
  }
  /// Logs an error, with a format as for `info`. It does not stop the system.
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
