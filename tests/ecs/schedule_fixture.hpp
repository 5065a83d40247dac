// A world and a module, and the schedule that they make when it is first needed.
#pragma once

#include <optional>

#include <gtest/gtest.h>

#include <orrery/ecs/job_pool.hpp>
#include <orrery/ecs/module.hpp>
#include <orrery/ecs/schedule.hpp>
#include <orrery/ecs/world.hpp>

namespace orrery::test {

class ScheduleFixture : public testing::Test {
 protected:
  Schedule& schedule() { return schedule_ ? *schedule_ : schedule_.emplace(world, pool, module); }

  World world;
  JobPool pool{3};
  Module module;

 private:
  std::optional<Schedule> schedule_;
};

}  // namespace orrery::test
