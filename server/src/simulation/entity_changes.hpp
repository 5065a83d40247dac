// Changes to one entity's components, read from JSON. Making one checks everything and changes
// nothing, and applying it cannot fail, so an edit is all or nothing.
#pragma once

#include <vector>

#include <orrery/ecs/detail/storage.hpp>

#include "base/json.hpp"

namespace orrery::server {

/// The storage must not change between its making and `apply`.
class EntityChanges {
 public:
  /// A longer buffer can be removed or replaced, but not changed in part.
  static constexpr std::size_t max_buffer_bytes = std::size_t{1} << 20;

  /// With no entity, they make a new one. Throws Error for any that could not be applied.
  EntityChanges(detail::Storage& storage, Entity entity, const Json& changes);

  // NOLINTNEXTLINE(modernize-use-nodiscard): the entity is of interest only if it is new.
  Entity apply() const;

 private:
  struct Value {
    const ComponentType* type;
    std::vector<std::byte> bytes{};
    std::size_t count = 0;

    [[nodiscard]] detail::ComponentValue view() const;
    [[nodiscard]] std::span<std::byte> element(std::size_t index);
    std::span<std::byte> append_default();
  };

  void plan_value(detail::ComponentId component, const Json& given);
  void patch_elements(detail::ComponentId component, const Json& given, Value& value) const;
  void plan_removal(const ComponentType& type);
  void plan_switches(const Json& given);
  [[nodiscard]] bool gives(const ComponentType& type) const;
  [[nodiscard]] bool removes(const ComponentType& type) const;

  detail::Storage* storage_;
  Entity entity_;
  std::vector<Value> values_;
  std::vector<const ComponentType*> removals_;
  std::vector<std::pair<const ComponentType*, bool>> switches_;
};

}  // namespace orrery::server
