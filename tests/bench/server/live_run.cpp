#include "live_run.hpp"

#include <algorithm>
#include <cmath>
#include <csignal>
#include <ctime>
#include <fstream>
#include <thread>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <orrery/protocol/tls_stream.hpp>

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

std::optional<protocol::TlsContext> trust_in(const std::vector<std::string>& flags) {
  const auto flag = std::ranges::find(flags, "--tls-cert");
  return flag != flags.end() ? std::optional(protocol::TlsContext::for_client(*std::next(flag)))
                             : std::nullopt;
}

std::string exchange_securely(const test::RawSocket& socket, const protocol::TlsContext& context,
                              std::string request) {
  protocol::TlsStream stream(context, "127.0.0.1");
  std::vector<std::byte> response;
  test::await("an answer over TLS", [&] {
    const std::string received = socket.read_available();
    stream.decrypt(std::as_bytes(std::span(received)), response);
    if (stream.established()) {
      const std::string unsent = std::exchange(request, "");
      stream.encrypt(std::as_bytes(std::span(unsent)));
    }
    std::vector<std::byte> output;
    stream.take(output);
    socket.send(output);
    return stream.peer_closed();
  });
  return {reinterpret_cast<const char*>(response.data()), response.size()};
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

LiveRun::LiveRun(std::vector<std::string> scene_and_flags, int bots, std::uint64_t settling_ticks,
                 const std::vector<std::string>& bot_flags, int ramp_seconds)
    : tls_(trust_in(scene_and_flags)), server_(std::move(scene_and_flags)) {
  if (bots != 0) {
    std::vector<std::string> command{"orrery-bots", server_.address(),
                                     "--stage",     fmt::format("{}:{}", ramp_seconds, bots),
                                     "--stage",     fmt::format("1000:{}", bots)};
    command.insert(command.end(), bot_flags.begin(), bot_flags.end());
    crowd_.emplace(std::move(command));
    std::this_thread::sleep_for(std::chrono::seconds(ramp_seconds));
    test::await("the bots to join", [&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
      const std::string progress = crowd_->err();
      if (progress.find(" failed") != std::string::npos ||
          progress.find(" disconnects") != std::string::npos) {
        throw CrowdTurnedAway(progress);
      }
      return progress.find(fmt::format("{0}/{0} connected", bots)) != std::string::npos;
    });
  }
  const double settled_at = totals().ticks + static_cast<double>(settling_ticks);
  test::await("the world to settle", [&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    return totals().ticks >= settled_at;
  });
}

std::string LiveRun::get(const std::string& path) const {
  const std::string log = server_.err();
  const std::size_t token = log.find("admin=") + 6;
  const std::string request =
      fmt::format("GET {} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {}\r\n\r\n", path,
                  log.substr(token, log.find_first_not_of("0123456789abcdef", token) - token));
  const test::RawSocket socket = test::RawSocket::connect(server_.http_port());
  if (!tls_) {
    socket.send(request);
  }
  const std::string response =
      tls_ ? exchange_securely(socket, *tls_, request) : socket.read_to_end();
  return response.substr(response.find("\r\n\r\n") + 4);
}

double LiveRun::peak_megabytes() const {
  std::ifstream status(fmt::format("/proc/{}/status", server_.id()));
  for (std::string word; status >> word;) {
    if (double kilobytes = 0; word == "VmHWM:" && status >> kilobytes) {
      return kilobytes * 1024 / 1e6;
    }
  }
  throw std::runtime_error("cannot read the server's memory");
}

double LiveRun::longest_tick_ms() const {
  return std::ranges::max(
      nlohmann::json::parse(get("/api/ticks")).at("milliseconds").get<std::vector<double>>());
}

double LiveRun::serial_ms_per_tick() const {
  constexpr int ticks = 60;
  const nlohmann::json trace =
      nlohmann::json::parse(get(fmt::format("/api/trace?ticks={}", ticks)));
  // A span is listed when it ends, so going backwards meets each before those inside it.
  double microseconds = 0;
  double parallel_from = INFINITY;
  const nlohmann::json& spans = trace.at("traceEvents");
  for (auto span = spans.rbegin(); span != spans.rend(); ++span) {
    if (span->at("tid") == 1 && span->at("name") == "tick") {
      microseconds += span->at("dur").get<double>();
    } else if (span->at("tid") == 1 && span->at("name") == "parallel" &&
               span->at("ts") < parallel_from) {
      parallel_from = span->at("ts");
      microseconds -= span->at("dur").get<double>();
    }
  }
  return microseconds / 1e3 / ticks;
}

std::vector<std::string> LiveRun::heroes_of(int entities) {
  return {"heroes", "--set", fmt::format("heroes={}", entities / 10), "--set",
          fmt::format("targets={}", entities / 10 * 9)};
}

Totals LiveRun::totals() const {
  const std::string page = get("/metrics");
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
