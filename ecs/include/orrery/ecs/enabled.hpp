// The switch of an enableable component on the entity being processed.
#pragma once

#include <cstdint>
#include <type_traits>

#include <orrery/ecs/component.hpp>

namespace orrery {

/// As a system parameter or a query's term, it lets in the entities that have T whether it is on or
/// off, unless With<T> or WithDisabled<T> says which. Enabled<const T> only reads.
template <class T>
  requires EnableableComponent<std::remove_const_t<T>>
class Enabled {
 public:
  Enabled(std::uint64_t& off_word, std::uint64_t bit) : off_word_(&off_word), bit_(bit) {}

  explicit operator bool() const { return (*off_word_ & bit_) == 0; }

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
