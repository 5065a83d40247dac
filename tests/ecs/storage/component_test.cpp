#include <deque>

#include <gtest/gtest.h>

#include <orrery/ecs/appearance.hpp>
#include <orrery/ecs/detail/mix.hpp>
#include <orrery/ecs/lifecycle.hpp>
#include <orrery/ecs/world.hpp>

#include "support/components.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

struct Body {
  bool asleep = false;
  Vec3 centre;
  double mass = 1;
};
ORRERY_COMPONENT(Body, field(asleep), field(centre, step(0.5)), field(mass));

namespace elsewhere {
struct Count {
  float other = 0;
};
ORRERY_COMPONENT(Count, field(other));
}  // namespace elsewhere

TEST(Component, ADeclarationGivesTheNameTheFlagsAndTheFields) {
  const ComponentType& type = component_type<Appearance>;
  EXPECT_EQ(type.name, "Appearance");
  EXPECT_TRUE(type.shared && type.replicated);
  ASSERT_EQ(type.fields.size(), 3U);
  EXPECT_EQ(type.fields[0].type->enumerators[2].name, "triangle");
  EXPECT_EQ(type.fields[2].minimum, 0);
  EXPECT_FALSE(component_type<Body>.shared || component_type<Body>.replicated);
  EXPECT_EQ(component_type<Marked>.size, 0U);
  static_assert(Component<Body> && !Component<Vec3> && !Component<Shape> && !Component<int>);
}

TEST(Component, NestedFieldsFlattenAndInheritTheStep) {
  const std::vector<detail::Leaf> leaves = detail::leaves_of(component_type<Body>);
  ASSERT_EQ(leaves.size(), 5U);
  EXPECT_EQ(leaves[2].path, "centre.y");
  EXPECT_EQ(leaves[2].offset, offsetof(Body, centre) + offsetof(Vec3, y));
  EXPECT_EQ(leaves[2].step, 0.5);
  EXPECT_EQ(leaves[4].type->kind, FieldKind::float64);
  EXPECT_EQ(leaves[4].step, 0);
}

TEST(Component, TwoTypesUnderOneNameAreAnError) {
  World world;
  world.create(Count{});
  EXPECT_THROWS(world.create(elsewhere::Count{}), "two different components are declared as Count");
  EXPECT_EQ(world.size(), 1U);
}

TEST(Component, AWorldTakes4096TypesAndNoMore) {
  std::deque<std::string> names;
  std::deque<ComponentType> types;
  World world;
  detail::Registry& registry = world.storage().registry();
  while (registry.types().size() < 4095) {
    ComponentType& type = types.emplace_back(component_type<Prefab>);
    type.name = names.emplace_back(std::to_string(types.size()));
    type.name_hash = detail::mix(types.size());
    registry.id_of(type);
  }
  const Entity entity = world.create(Count{7});
  EXPECT_THROWS(world.add<Body>(entity), "the limit is 4096 component types");
  EXPECT_EQ(world.clone().get<Count>(entity).value, 7);
}

TEST(Component, ANewTypeIsRefusedOnceTheListIsSealed) {
  World world;
  const Entity entity = world.create(Count{});
  world.storage().registry().seal();
  EXPECT_THROWS(world.add<Body>(entity), "module.components<Body>()");
}

}  // namespace
}  // namespace orrery::test
