// What a tick throws when one of its systems has, for tools that need the system's name.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <orrery/ecs/entity.hpp>
#include <orrery/ecs/error.hpp>

namespace orrery::detail {

class SystemFailure : public Error {
 public:
  /// The message is the system's name, `what`, the tick, and the entity if there is one.
  SystemFailure(std::string_view system, const std::string& what, std::uint64_t tick,
                Entity entity = {})
      : Error(std::string(prefix).append(system) + "' " + what + " (at tick " +
              std::to_string(tick) +
              (entity ? ", on entity " + std::to_string(entity.id()) : std::string()) + ")"),
        name_size_(system.size()) {}

  [[nodiscard]] std::string_view system() const {
    return std::string_view(what()).substr(prefix.size(), name_size_);
  }

 private:
  static constexpr std::string_view prefix = "system '";

  std::size_t name_size_;
};

}  // namespace orrery::detail
