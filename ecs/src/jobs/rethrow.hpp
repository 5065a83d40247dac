// Puts the name of a system or a job on whatever it threw.
#pragma once

#include <exception>
#include <string>
#include <string_view>

#include <orrery/ecs/error.hpp>

namespace orrery::detail {

/// Call it from a catch block. `kind` is "system" or "job".
[[noreturn]] inline void rethrow_named(std::string_view kind, std::string_view name) {
  const std::string subject = std::string(kind) + " '" + std::string(name) + "'";
  try {
    throw;
  } catch (const std::exception& error) {
    throw Error(subject + " failed: " + error.what());
  } catch (...) {
    throw Error(subject + " threw something that is not a std::exception");
  }
}

}  // namespace orrery::detail
