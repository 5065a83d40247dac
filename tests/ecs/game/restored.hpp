// Saves a world and restores it into another.
#pragma once

#include <orrery/ecs/detail/resources.hpp>
#include <orrery/ecs/detail/world_copy.hpp>
#include <orrery/ecs/world.hpp>

namespace orrery::test {

inline detail::SavedWorld saved_from(const World& world) {
  detail::WorldCopy copy;
  copy.take(world);
  detail::SavedWorld saved = copy.save();
  detail::validate(saved);
  return saved;
}

/// The copy learns the components in another order.
inline void restore_into(World& copy, const World& original) {
  const auto types = original.storage().registry().types();
  for (std::size_t index = types.size(); index-- != 0;) {
    copy.storage().registry().id_of(*types[index]);
  }
  for (const detail::Resources::Slot& slot : original.resources().slots()) {
    copy.resources().declare(*slot.type);
  }
  detail::restore(copy, saved_from(original));
}

}  // namespace orrery::test
