// A component of each of the kinds that support/components.hpp lacks.
#pragma once

#include <vector>

#include <orrery/ecs/buffer.hpp>
#include <orrery/ecs/component.hpp>

#include "support/components.hpp"

namespace orrery::test {

struct Shield {
  int strength = 3;
};
ORRERY_COMPONENT(Shield, enableable, field(strength));

struct Stunned {};
ORRERY_COMPONENT(Stunned, enableable);

struct Stop {
  int number = -1;
  Entity guard{};

  bool operator==(const Stop&) const = default;
};
ORRERY_COMPONENT(Stop, buffer(2), enableable, field(number), field(guard));

struct Digit {
  int value = 0;
};
ORRERY_COMPONENT(Digit, buffer, field(value));

struct Lease {
  int slot = 0;
};
ORRERY_COMPONENT(Lease, cleanup, field(slot));

struct Total {
  std::int64_t value = 0;
};
ORRERY_COMPONENT(Total, singleton, field(value));

struct Leader {
  Entity entity;
};
ORRERY_COMPONENT(Leader, shared, field(entity));

struct Peak {
  int value = -1;
};
ORRERY_COMPONENT(Peak, chunk, field(value));

inline std::vector<int> digits_of(Buffer<const Digit> buffer) {
  std::vector<int> values;
  for (const Digit& digit : buffer) {
    values.push_back(digit.value);
  }
  return values;
}

}  // namespace orrery::test
