// Reading and setting the enable bit of a component on the entity being processed.
#pragma once

#include <cstdint>
#include <type_traits>

#include <orrery/ecs/component.hpp>

namespace orrery {

/// A system parameter, or a query's term, that gives the enable bit of T. It matches the entities
/// that have T whether it is on or off, unless `With<T>` or `WithDisabled<T>` says which.
/// `Enabled<const T>` only reads.
template <class T>
  requires EnableableComponent<std::remove_const_t<T>>
class Enabled {
 public:
  /// @private For Orrery's own use.
  Enabled(std::uint64_t& off_word, std::uint64_t bit) : off_word_(&off_word), bit_(bit) {}

  /// Is true if the component is switched on.
  explicit operator bool() const { return (*off_word_ & bit_) == 0; }

  /// Switches the component on or off at once. That is not a structural change.
  void set(bool enabled) const
    requires(!std::is_const_v<T>)
  {
    *off_word_ = enabled ? *off_word_ & ~bit_ : *off_word_ | bit_;
  }

 private:
  std::uint64_t* off_word_;
  std::uint64_t bit_;
};

}  // namespace orrery
