// What a tick of the real server costs as the entities and the clients grow.
#include "live_run.hpp"
#include "workloads.hpp"

namespace orrery::bench {

void scaling(Report& report) {
  const bool quick = report.quick();
  Series series{"scaling: heroes, and bots with 32 m views on the same processors",
                {"entities", "clients", "ms per tick", "tick rate", "server CPU %", "kB/s sent"}};
  for (const int entities :
       quick ? std::vector{10'000} : std::vector{100'000, 250'000, 500'000, 1'000'000}) {
    for (const int bots : quick ? std::vector{0, 10} : std::vector{0, 250, 500, 1000}) {
      LiveRun run(LiveRun::heroes_of(entities), bots, quick ? 5 : 180);
      const Totals spent = run.watch_for(std::chrono::milliseconds(quick ? 200 : 4000));
      if (bots != 0) {
        run.dismiss_crowd();
      }
      series.rows.push_back({static_cast<double>(entities), static_cast<double>(bots),
                             1e3 * spent.tick_seconds / spent.ticks, spent.ticks / spent.seconds,
                             100 * spent.cpu_seconds / spent.seconds,
                             spent.bytes_sent / spent.seconds / 1e3});
    }
  }
  report.add(series);
}

}  // namespace orrery::bench
