// Whose code a thread is running, so that a crash can say so. Workers of a job pool take on the
// whereabouts of the thread that they help.
#pragma once

#include <cstdint>
#include <string_view>

namespace orrery::detail {

/// What the program knows of a world beyond that. The ECS only passes it on.
class CrashContext;

struct Whereabouts {
  /// As in "system". It is empty outside users' code.
  std::string_view kind{};
  std::string_view name{};
  std::uint64_t tick = 0;
  const CrashContext* context = nullptr;

  /// A signal handler may call it.
  static const Whereabouts& current();
};

/// Sets this thread's whereabouts for as long as it lives. The names must outlive it.
class WhereaboutsScope {
 public:
  explicit WhereaboutsScope(const Whereabouts& whereabouts);
  /// It keeps the context.
  WhereaboutsScope(std::string_view kind, std::string_view name, std::uint64_t tick)
      : WhereaboutsScope({kind, name, tick, Whereabouts::current().context}) {}
  WhereaboutsScope(const WhereaboutsScope&) = delete;
  WhereaboutsScope& operator=(const WhereaboutsScope&) = delete;
  ~WhereaboutsScope();

 private:
  Whereabouts outer_;
};

/// Gives this thread a stack for signal handlers, unless it has one, so that they also run once its
/// own has overflowed.
void reserve_signal_stack();

}  // namespace orrery::detail
