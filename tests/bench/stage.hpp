// A world with its own threads and systems, and no scene.
#pragma once

#include <orrery/ecs/job_pool.hpp>
#include <orrery/ecs/module.hpp>
#include <orrery/ecs/schedule.hpp>

namespace orrery::bench {

struct Stage {
  Stage(void (*install)(Module&), unsigned threads)
      : pool(threads), schedule(world, pool, module_of(install)) {}

  static Module module_of(void (*install)(Module&)) {
    Module module;
    module.use(install);
    return module;
  }

  World world;
  JobPool pool;
  Schedule schedule;
};

}  // namespace orrery::bench
