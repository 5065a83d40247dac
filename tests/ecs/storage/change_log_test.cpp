#include <set>

#include <gmock/gmock.h>

#include <orrery/ecs/detail/change_tracker.hpp>
#include <orrery/ecs/query.hpp>

#include "support/components.hpp"

namespace orrery::test {
namespace {

using detail::Change;
using detail::ChangeKind;
using detail::ChangeLog;

TEST(ChangeLog, AReaderGetsEachChangeOnceAndInOrder) {
  World world;
  ChangeLog::Reader reader(world.storage().changes());
  EXPECT_FALSE(reader.take());
  const Entity entity = world.create();
  world.add<Count>(entity);
  world.set(entity, Count{1});
  world.remove<Count>(entity);
  world.remove<Count>(entity);
  world.destroy(entity);
  const auto count = world.storage().registry().find(component_type<Count>);
  const auto changes = reader.take().value();
  EXPECT_THAT(std::vector(changes.begin(), changes.end()),
              testing::ElementsAre(Change{entity, ChangeKind::created},
                                   Change{entity, ChangeKind::added, count},
                                   Change{entity, ChangeKind::written, count},
                                   Change{entity, ChangeKind::removed, count},
                                   Change{entity, ChangeKind::destroyed}));
  EXPECT_TRUE(reader.take().value().empty());
}

TEST(ChangeLog, AReaderThatFallsTooFarBehindStartsOverAndOthersLoseNothing) {
  ChangeLog log;
  ChangeLog::Reader idle(log);
  ChangeLog::Reader busy(log);
  idle.take();
  busy.take();
  constexpr std::uint32_t batch = 100'000;
  for (std::uint32_t first = 0; first < 2 * ChangeLog::max_unread; first += batch) {
    for (std::uint32_t index = first; index < first + batch; ++index) {
      log.record({Entity(index, 1)});
    }
    const auto changes = busy.take().value();
    ASSERT_EQ(changes.size(), batch);
    ASSERT_EQ(changes.front().entity.index(), first);
  }
  EXPECT_FALSE(idle.take());
  EXPECT_TRUE(idle.take());
}

class ChangeTracker : public testing::Test {
 protected:
  std::set<Entity> written() {
    std::set<Entity> found;
    tracker.advance();
    for (const detail::Rows& rows :
         tracker.written_rows(world.storage().registry().find(component_type<Count>))) {
      found.insert(rows.chunk->entities + rows.begin, rows.chunk->entities + rows.end);
    }
    return found;
  }

  World world;
  detail::ChangeTracker tracker{world.storage(), {}};
};

TEST_F(ChangeTracker, ChurnAndReadingMarkNoRows) {
  for (int index = 0; index < 1000; ++index) {
    world.create(Count{});
  }
  written();
  world.destroy(Entity(5, 1));
  world.set(world.create(Count{}), Count{1});
  Query<const Count>(world).each([](const Count&) {});
  EXPECT_THAT(written(), testing::IsEmpty());
}

TEST_F(ChangeTracker, AWrittenRowStaysMarkedWhenItMoves) {
  const Entity mover = world.create(Count{}, Marked{});
  world.create(Count{}, Team{});
  written();
  Query<Count, With<Marked>>(world).each([](Count& count) { ++count.value; });
  world.remove<Marked>(mover);
  EXPECT_THAT(written(), testing::ElementsAre(mover));
  EXPECT_THAT(written(), testing::IsEmpty());
}

}  // namespace
}  // namespace orrery::test
