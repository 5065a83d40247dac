// `--check-finite`: looks at what each system, command and handler has written, and fails the tick
// at the first NaN or infinity. An infinity that is a field's default is taken to be meant.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <orrery/ecs/detail/filter.hpp>
#include <orrery/ecs/world.hpp>

namespace orrery::server {

/// It sets the world's Probe, so neither may be used without the other.
class FiniteCheck {
 public:
  /// Throws Error if the world has such a value already.
  explicit FiniteCheck(World& world);
  FiniteCheck(const FiniteCheck&) = delete;
  FiniteCheck& operator=(const FiniteCheck&) = delete;
  ~FiniteCheck() = default;

 private:
  struct Finding {
    Entity entity;
    /// As in "nan to Position.x".
    std::string what;
  };

  /// Both give the one with the lowest id, among the rows written since the last `find_anywhere`.
  [[nodiscard]] std::optional<Finding> find(detail::ComponentId component,
                                            const detail::Filter& rows) const;
  std::optional<Finding> find_anywhere();
  void check_system(std::string_view system, std::span<const detail::Access> accesses) const;

  const World* world_;
  std::uint64_t unchecked_version_ = 0;
};

}  // namespace orrery::server
