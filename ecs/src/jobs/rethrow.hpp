// Puts the name of a system or a job on whatever it threw. Call these from a catch block.
#pragma once

#include <exception>
#include <string>
#include <string_view>

#include <orrery/ecs/detail/failed_entity.hpp>
#include <orrery/ecs/detail/system_failure.hpp>

namespace orrery::detail {

inline std::string describe_thrown() {
  try {
    throw;
  } catch (const std::exception& error) {
    return std::string("failed: ") + error.what();
  } catch (...) {
    return "threw something that is not a std::exception";
  }
}

[[noreturn]] inline void rethrow_from_system(std::string_view name, std::uint64_t tick) {
  throw SystemFailure(name, describe_thrown(), tick, take_failed_entity());
}

[[noreturn]] inline void rethrow_from_job(std::string_view name) {
  const Entity entity = take_failed_entity();
  throw Error("job '" + std::string(name) + "' " + describe_thrown() +
              (entity ? " (on entity " + std::to_string(entity.id()) + ")" : ""));
}

}  // namespace orrery::detail
