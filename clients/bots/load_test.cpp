#include "load_test.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <stdexcept>
#include <thread>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include "await_server.hpp"
#include "bot_worker.hpp"

namespace orrery::bots {
namespace {

void reserve_descriptors(rlim_t needed) {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) {
    return;
  }
  limit.rlim_cur = limit.rlim_max;
  if (limit.rlim_max < needed || setrlimit(RLIMIT_NOFILE, &limit) != 0) {
    throw std::runtime_error(
        fmt::format("this many bots need {} open files, and the limit is {}: raise it with ulimit "
                    "-n, or use several processes",
                    needed, limit.rlim_max));
  }
  // Once there are threads, Linux takes many milliseconds each time that it grows the table.
  close(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, static_cast<int>(needed - 1)));
}

class LoadTest {
 public:
  LoadTest(const RunOptions& run_options, std::span<const Assignment> plan) : count_(plan.size()) {
    const std::size_t threads = std::min<std::size_t>(run_options.threads, plan.size());
    std::vector<std::vector<Assignment>> shares(threads);
    for (const Assignment& assignment : plan) {
      shares[assignment.bot % threads].push_back(assignment);
      ++report_.scripts[run_options.scripts[assignment.script].name];
    }
    const auto dropped_ticks = std::make_shared<DroppedTicks>();
    for (const std::vector<Assignment>& share : shares) {
      workers_.emplace_back(run_options, share, dropped_ticks);
    }
    report_.server = run_options.address.to_string();
  }

  Report run(double seconds, const std::atomic<bool>& stop) {
    start_ = Clock::now();
    report_.started = Seconds(std::chrono::system_clock::now().time_since_epoch()).count();
    for (BotWorker& worker : workers_) {
      worker.start(start_);
    }
    while (!stop && report_.seconds < seconds && at_work()) {
      // It wakes on each tenth of a second, so what it collects belongs to one step of the
      // timeline.
      const double tenth = (std::floor(elapsed() * 10) + 1) / 10;
      std::this_thread::sleep_for(Seconds(std::min(tenth, seconds) - elapsed()));
      collect(std::min(seconds, std::max(tenth, std::floor(elapsed() * 10) / 10)));
      print_progress();
    }
    std::ranges::for_each(workers_, &BotWorker::dismiss);
    while (at_work()) {
      std::this_thread::sleep_for(Seconds(0.1));
    }
    collect(report_.seconds);
    report_.bottleneck = std::ranges::any_of(workers_, &BotWorker::overloaded);
    return report_;
  }

 private:
  [[nodiscard]] double elapsed() const { return Seconds(Clock::now() - start_).count(); }

  bool at_work() { return std::ranges::count_if(workers_, &BotWorker::check) != 0; }

  void collect(double now) {
    Metrics fresh;
    online_ = 0;
    for (BotWorker& worker : workers_) {
      const MetricsCollector::Notes notes = worker.collector().collect();
      fresh.merge(notes.metrics);
      online_ += worker.collector().online;
      report_.scene = notes.scene.empty() ? report_.scene : notes.scene;
      for (const Problem& problem : notes.problems) {
        add_problem(report_.problems, problem);
      }
    }
    report_.timeline.add(std::max(0.0, now - 0.05), fresh, online_ * (now - report_.seconds));
    report_.totals.merge(fresh);
    report_.seconds = now;
    unprinted_.merge(fresh);
  }

  void print_progress() {
    if (std::floor(report_.seconds) == std::floor(printed_at_)) {
      return;
    }
    const double interval = report_.seconds - std::exchange(printed_at_, report_.seconds);
    const Metrics recent = std::exchange(unprinted_, {});
    std::string trouble;
    for (const Metric& count : {metric::failed, metric::disconnects, metric::desyncs,
                                metric::script_errors, metric::dropped_ticks}) {
      if (const double total = report_.totals.count(count.name); total != 0) {
        trouble += fmt::format(" | {:.0f} {}", total, count.name);
      }
    }
    fmt::print(stderr,
               "{:4.0f} s | {}/{} connected | {:.0f} snapshots/s | {:.2f} MB/s | rtt p99 {:.1f} "
               "ms{}\n",
               report_.seconds, online_, count_, recent.count(metric::snapshots.name) / interval,
               recent.count(metric::bytes.name) / interval / 1e6,
               recent.histogram(metric::round_trip.name).percentile(99), trouble);
  }

  std::size_t count_;
  std::deque<BotWorker> workers_;
  Clock::time_point start_;
  Report report_;
  int online_ = 0;
  Metrics unprinted_;
  double printed_at_ = 0;
};

}  // namespace

Report run(const RunOptions& run_options, std::span<const Assignment> plan,
           const std::atomic<bool>& stop) {
  // Each thread's event loop takes a few descriptors of its own.
  const unsigned sockets_each = run_options.udp ? 2 : 1;
  reserve_descriptors((sockets_each * std::ranges::max(run_options.stages, {}, &Stage::bots).bots) +
                      (4 * run_options.threads) + 16);
  await_server(run_options, stop);
  double seconds = 0;
  for (const Stage& stage : run_options.stages) {
    seconds += stage.seconds;
  }
  return LoadTest(run_options, plan).run(seconds, stop);
}

}  // namespace orrery::bots
