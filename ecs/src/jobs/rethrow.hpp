// Puts the name of a system or a job on whatever it threw.
#pragma once

#include <exception>
#include <string>
#include <string_view>

#include <orrery/ecs/detail/system_failure.hpp>

namespace orrery::detail {

/// Call it from a catch block. `kind` is "system" or "job".
[[noreturn]] inline void rethrow_named(std::string_view kind, std::string_view name) {
  std::string what = "threw something that is not a std::exception";
  try {
    throw;
  } catch (const std::exception& error) {
    what = std::string("failed: ") + error.what();
  } catch (...) {  // NOLINT(bugprone-empty-catch): there is no more to be learnt.
  }
  if (kind == "system") {
    throw SystemFailure(name, what);
  }
  throw Error(std::string(kind) + " '" + std::string(name) + "' " + what);
}

}  // namespace orrery::detail
