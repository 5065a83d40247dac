#include "live_run.hpp"

#include <csignal>
#include <ctime>
#include <thread>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "e2e/raw_socket.hpp"

namespace orrery::bench {
namespace {

double seconds_on(clockid_t clock) {
  timespec time{};
  if (clock_gettime(clock, &time) != 0) {
    throw std::runtime_error("cannot read the server's CPU time");
  }
  return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_nsec) / 1e9);
}

double metric_in(const std::string& page, const std::string& name) {
  const std::size_t line = page.find("\norrery_" + name + "{");
  if (line == std::string::npos) {
    throw std::runtime_error("the server has no metric " + name);
  }
  return std::stod(page.substr(page.find("} ", line) + 2, 32));
}

}  // namespace

Totals Totals::since(const Totals& earlier) const {
  return {seconds - earlier.seconds,
          cpu_seconds - earlier.cpu_seconds,
          tick_seconds - earlier.tick_seconds,
          ticks - earlier.ticks,
          dropped_ticks - earlier.dropped_ticks,
          bytes_sent - earlier.bytes_sent};
}

LiveRun::LiveRun(std::vector<std::string> scene_and_flags, int bots, std::uint64_t settling_ticks)
    : server_(std::move(scene_and_flags)) {
  if (bots != 0) {
    crowd_.emplace(std::vector<std::string>{"orrery-bots", server_.address(), "--count",
                                            std::to_string(bots), "--view", "32", "--duration",
                                            "1000"});
    crowd_->await_err(fmt::format("{0}/{0} connected", bots));
  }
  const std::uint64_t settled_at = server_.status("tick") + settling_ticks;
  test::await("the world to settle", [&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    return server_.status("tick") >= settled_at;
  });
}

std::vector<std::string> LiveRun::heroes_of(int entities) {
  return {"heroes", "--set", fmt::format("heroes={}", entities / 10), "--set",
          fmt::format("targets={}", entities / 10 * 9)};
}

Totals LiveRun::totals() const {
  const test::RawSocket socket = test::RawSocket::connect(server_.http_port());
  socket.send("GET /metrics HTTP/1.1\r\n\r\n");
  const std::string page = socket.read_to_end();
  clockid_t processor_time{};
  if (clock_getcpuclockid(server_.id(), &processor_time) != 0) {
    throw std::runtime_error("the server has gone");
  }
  return {seconds_on(CLOCK_MONOTONIC),
          seconds_on(processor_time),
          metric_in(page, "tick_seconds_sum"),
          metric_in(page, "tick_seconds_count"),
          metric_in(page, "dropped_ticks_total"),
          metric_in(page, "sent_bytes_total")};
}

Totals LiveRun::watch_for(std::chrono::milliseconds time) const {
  const Totals before = totals();
  std::this_thread::sleep_for(time);
  return totals().since(before);
}

CrowdReport LiveRun::dismiss_crowd() {
  if (!crowd_) {
    throw std::logic_error("there are no bots");
  }
  crowd_->signal(SIGTERM);
  const bool content = crowd_->wait() == 0;
  const nlohmann::json report = nlohmann::json::parse(crowd_->out());
  if (report.at("desyncs") != 0) {
    throw std::runtime_error("a bot's replica differed from the server's");
  }
  const nlohmann::json& interval = report.at("snapshot_interval_ms");
  return {report.at("disconnects"), interval.at("p50"), interval.at("p99"), content};
}

}  // namespace orrery::bench
