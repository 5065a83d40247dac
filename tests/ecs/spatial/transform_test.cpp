#include "ecs/kinds.hpp"
#include "ecs/schedule_fixture.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

class Transforms : public ScheduleFixture {
 protected:
  Vec3 place_of(Entity entity) { return world.get<LocalToWorld>(entity).position(); }
};

TEST_F(Transforms, ScaleThenRotationThenPositionThenTheParent) {
  const Entity root =
      world.create(Position{{10, 0, 0}}, Rotation{axis_angle(up, pi / 2)}, Scale{2, 3, 4});
  const Entity middle = world.create(Parent{root}, Position{{1, 1, 0}});
  const Entity leaf = world.create(Parent{middle}, Position{{0, 0, 1}});
  schedule().update_transforms();
  // A right-handed quarter turn about Y takes x to -z, and z to x.
  EXPECT_LT(length(place_of(middle) - Vec3{10, 3, -2}), 1e-5);
  EXPECT_LT(length(place_of(leaf) - Vec3{14, 3, -2}), 1e-5);
  EXPECT_THAT(
      world.get<LocalToWorld>(root).matrix,
      testing::Pointwise(testing::FloatNear(1e-5F),
                         std::array<float, 16>{0, 0, -2, 0, 0, 3, 0, 0, 4, 0, 0, 0, 10, 0, 0, 1}));
}

TEST_F(Transforms, CyclesAndDeadParentsAreRefused) {
  const Entity top = world.create();
  const Entity grandchild = world.create(Parent{world.create(Parent{top})});
  const std::uint64_t hash = world.hash();
  EXPECT_THROWS(world.add(top, Parent{top}), "would make it its own ancestor");
  EXPECT_THROWS(world.set(grandchild, Parent{grandchild}), "its own ancestor");
  EXPECT_THROWS(world.add(top, Parent{grandchild}), "its own ancestor");
  EXPECT_THROWS(world.create(Parent{}), "is not alive");
  EXPECT_THROWS(world.remove<Child>(top), "the world keeps the Child");
  EXPECT_THROWS(world.append(top, Child{top}), "the world keeps the Child");
  EXPECT_THROWS(world.remove<LocalToWorld>(top), "the world keeps the LocalToWorld");
  CommandBuffer buffer;
  buffer.writer().add(top, Parent{grandchild});
  EXPECT_EQ(buffer.play(world), 1U);
  EXPECT_EQ(world.hash(), hash);
}

TEST_F(Transforms, AChainOfAHundredThousandNeedsNoRecursion) {
  const Entity root = world.create(Position{});
  Entity tip = root;
  for (int depth = 0; depth < 100'000; ++depth) {
    const Entity next = world.create(Parent{tip}, Position{{1, 0, 0}});
    world.append(tip, Linked{next});
    tip = next;
  }
  schedule().tick();
  EXPECT_EQ(place_of(tip).x, 100'000);
  world.set(root, Position{{0, 5, 0}});
  schedule().tick();
  EXPECT_EQ(place_of(tip), (Vec3{100'000, 5, 0}));
  EXPECT_THROWS(world.add(root, Parent{tip}), "its own ancestor");
  world.instantiate(root);
  world.destroy(root);
  EXPECT_EQ(world.size(), 100'001U);
}

TEST_F(Transforms, RemovingParentUpdatesTheWorldTransformInTheSameTick) {
  module.system<[](Entity self, With<Parent>, const Time& time, Commands commands) {
    if (time.tick == 2) {
      commands.remove<Parent>(self);
    }
  }>("detach");
  module.system<[](Velocity& seen, const LocalToWorld& own) { seen.x = own.position().x; }>("see")
      .in("Presentation");
  const Entity parent = world.create(Position{{5, 0, 0}});
  const Entity child = world.create(Position{{1, 0, 0}}, Parent{parent}, Velocity{});
  schedule().tick();
  EXPECT_EQ(place_of(child).x, 6);
  schedule().tick();
  EXPECT_EQ(place_of(child).x, 1);
  EXPECT_EQ(world.get<Velocity>(child).x, 1);
  EXPECT_FALSE(world.has<Child>(parent));
}

TEST_F(Transforms, TheChildrenOfADestroyedParentBecomeRoots) {
  const Entity parent = world.create(Position{{5, 0, 0}});
  const std::vector<Entity> children = world.create_many(3, Position{{1, 0, 0}}, Parent{parent});
  const Entity grandchild = world.create(Position{{1, 0, 0}}, Parent{children[1]});
  schedule().tick();
  world.destroy(parent);
  schedule().tick();
  EXPECT_EQ(Query<With<Parent>>(world).entities(), std::vector{grandchild});
  EXPECT_EQ(place_of(grandchild).x, 2);
}

TEST_F(Transforms, AnUntouchedSubtreeIsNotVisited) {
  const std::vector<Entity> roots = world.create_many(2, Position{});
  std::vector<Entity> leaves;
  for (const Entity root : roots) {
    const Entity limb = world.create(Parent{root}, Team{static_cast<int>(root.index())});
    leaves.push_back(world.create_many(1000, Parent{limb}, Leader{root}).back());
  }
  schedule().tick();
  const Query<Including<>, Written<LocalToWorld>> recomputed(world);
  recomputed.each([] {});
  schedule().tick();
  EXPECT_TRUE(recomputed.empty());
  world.set(roots[0], Position{{1, 0, 0}});
  schedule().tick();
  EXPECT_EQ(recomputed.count(), 2U + 1 + 1000);
  EXPECT_EQ(place_of(leaves[0]).x, 1);
  EXPECT_EQ(place_of(leaves[1]).x, 0);
}

}  // namespace
}  // namespace orrery::test
