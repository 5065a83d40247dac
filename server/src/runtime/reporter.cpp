#include "runtime/reporter.hpp"

#include <utility>

#include <fmt/format.h>

#include "base/log.hpp"

namespace orrery::server {
namespace {

constexpr std::chrono::seconds report_period{5};
constexpr std::size_t warnings_per_period = 50;

}  // namespace

void Reporter::add_tick(TimePoint started, TimePoint now) {
  times_.add(now - started);
  ++ticks_;
  if (now - since_ < report_period) {
    return;
  }
  const double seconds = std::chrono::duration<double>(now - since_).count();
  const auto growth = [](std::uint64_t& last, std::uint64_t current) {
    return current - std::exchange(last, current);
  };
  const auto [p50, p99, max] = std::exchange(times_, {}).summary();
  const double rate = static_cast<double>(std::exchange(ticks_, 0)) / seconds;
  const double megabytes = static_cast<double>(growth(bytes_, state_->bytes_sent)) / seconds / 1e6;
  log_->info(fmt::format(
      "tick {} at {:.1f} Hz | tick ms p50 {:.2f} p99 {:.2f} max {:.2f} | {} entities | {} "
      "clients | {:.2f} MB/s",
      state_->tick.load(), rate, p50, p99, max, state_->entities.load(), state_->feed.clients(),
      megabytes));
  if (const std::uint64_t dropped = growth(dropped_, state_->dropped_ticks); dropped != 0) {
    log_->warn(fmt::format("dropped {} ticks: the simulation fell behind real time", dropped));
  }
  if (const std::size_t count = std::exchange(warnings_, 0); count > warnings_per_period) {
    log_->warn(fmt::format("{} more warnings were not logged", count - warnings_per_period));
  }
  since_ = now;
}

void Reporter::add_warnings(std::span<const std::string> warnings) {
  for (const std::string& warning : warnings) {
    if (++warnings_ <= warnings_per_period) {
      log_->warn(warning);
    }
  }
}

}  // namespace orrery::server
