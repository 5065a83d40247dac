// This file and the other each have a struct of one name. The linker takes them for one type.
#include <orrery/ecs/world.hpp>

#include "support/throws.hpp"

struct Speed {
  float value;
};
ORRERY_COMPONENT(Speed, field(value));  // NOLINT(misc-use-internal-linkage)

TEST(SameName, TwoStructsOfOneNameInDifferentFilesAreAnError) {
  orrery::World world;
  EXPECT_THROWS(world.create(Speed{}), "two different components are declared as Speed");
}
