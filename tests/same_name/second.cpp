// See first_test.cpp.
#include <orrery/ecs/component.hpp>

struct Speed {
  float other;
};
ORRERY_COMPONENT(Speed, field(other));  // NOLINT(misc-use-internal-linkage)
