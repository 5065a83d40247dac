#include "load_test.hpp"

#include <algorithm>
#include <deque>
#include <functional>
#include <stdexcept>
#include <thread>

#include <fmt/core.h>
#include <sys/resource.h>

namespace orrery::bots {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

void reserve_descriptors(rlim_t needed) {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= needed) {
    return;
  }
  limit.rlim_cur = needed;
  if (setrlimit(RLIMIT_NOFILE, &limit) != 0) {
    throw std::runtime_error(
        fmt::format("this many bots need {} open files, and the limit is {}: raise it with ulimit "
                    "-n, or use several processes",
                    needed, limit.rlim_max));
  }
}

void print_progress(const Report& now, const Report& before, unsigned count) {
  const double interval = now.seconds - before.seconds;
  fmt::print(stderr,
             "{:4.0f} s | {}/{} connected | {:.0f} snapshots/s | {:.2f} MB/s | rtt p99 {:.1f} ms | "
             "{} failed, {} disconnects, {} desyncs\n",
             now.seconds, now.connected - now.disconnects, count,
             static_cast<double>(now.snapshots - before.snapshots) / interval,
             static_cast<double>(now.bytes - before.bytes) / interval / 1e6,
             now.round_trip.percentile_ms(99), now.failed, now.disconnects, now.desyncs);
}

}  // namespace

Report run(const LoadTest& test, const std::atomic<bool>& stop) {
  const unsigned threads = std::min(test.threads, test.count);
  // Each thread's event loop takes a few descriptors of its own.
  reserve_descriptors(test.count + (4 * threads) + 16);
  std::deque<Squad> squads;
  for (unsigned index = 0; index < threads; ++index) {
    squads.emplace_back(test.address, (test.count + index) / threads, test.orders);
  }

  const Clock::time_point start = Clock::now();
  const auto gather = [&](auto report_of) {
    Report total;
    for (Squad& squad : squads) {
      total.merge(report_of(squad));
    }
    total.seconds = Seconds(Clock::now() - start).count();
    return total;
  };
  Report now;
  Report printed;
  while (!stop && now.seconds < test.seconds && now.failed + now.disconnects < test.count) {
    std::this_thread::sleep_for(Seconds(std::min(0.1, test.seconds - now.seconds)));
    now = gather(std::mem_fn(&Squad::report));
    if (static_cast<int>(now.seconds) > static_cast<int>(printed.seconds)) {
      print_progress(now, printed, test.count);
      printed = now;
    }
  }
  return gather(std::mem_fn(&Squad::finish));
}

}  // namespace orrery::bots
