// What the real server costs when it has next to nothing to do.
#include "live_run.hpp"
#include "workloads.hpp"

namespace orrery::bench {

void idle(Report& report) {
  const LiveRun run({"hello-cube"}, 0, report.quick() ? 5 : 60);
  const Totals spent = run.watch_for(std::chrono::milliseconds(report.quick() ? 200 : 10'000));
  report.add(Figure{"idle: hello-cube at 60 Hz, with no client", "% of a core",
                    100 * spent.cpu_seconds / spent.seconds, 2});
}

}  // namespace orrery::bench
