#include "runtime/agones.hpp"

#include <charconv>
#include <cstdlib>
#include <iomanip>

#include <asio/ip/tcp.hpp>

#include "base/input_error.hpp"
#include "base/log.hpp"

namespace orrery::server {
namespace {

constexpr std::chrono::seconds sidecar_patience{2};
constexpr int shutdown_tries = 3;

/// Returns what went wrong, or nothing.
std::string post_to_sidecar(std::uint16_t port, const std::string& path) {
  asio::ip::tcp::iostream stream;
  stream.expires_after(sidecar_patience);
  stream.connect(asio::ip::tcp::endpoint(asio::ip::address_v4::loopback(), port));
  stream << "POST " + path + " HTTP/1.1\r\nHost: localhost:" + std::to_string(port) +
                "\r\nContent-Type: application/json\r\nContent-Length: 2\r\n"
                "Connection: close\r\n\r\n{}";
  std::string version;
  int status = 0;
  if (!(stream >> std::setw(16) >> version >> status) || !version.starts_with("HTTP/")) {
    return stream.error() ? stream.error().message() : "the answer is not HTTP";
  }
  return status / 100 == 2 ? "" : "status " + std::to_string(status);
}

}  // namespace

std::unique_ptr<Agones> Agones::from_environment(Pulse pulse, Log& log) {
  const char* variable = std::getenv("AGONES_SDK_HTTP_PORT");
  const std::string text = variable != nullptr ? variable : "";
  if (text.empty()) {
    return nullptr;
  }
  std::uint16_t port = 0;
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, port);
  if (error != std::errc{} || end != last || port == 0) {
    throw InputError("AGONES_SDK_HTTP_PORT is " + text + ": expected a port, from 1 to 65535");
  }
  return std::make_unique<Agones>(port, std::move(pulse), log);
}

Agones::Agones(std::uint16_t port, Pulse pulse, Log& log, std::chrono::milliseconds period)
    : port_(port), pulse_(std::move(pulse)), log_(&log), period_(period), thread_([this] {
        report();
        sign_off();
      }) {}

Agones::~Agones() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  woken_.notify_one();
  thread_.join();
}

void Agones::report() {
  bool ready = false;
  for (TimePoint reported = TimePoint::min();;) {
    const TimePoint next = Clock::now() + period_;
    if (!ready && post("/ready")) {
      ready = true;
      log_->info("Agones knows that the server is ready");
    }
    if (const TimePoint pulse = pulse_(); pulse != reported) {
      reported = pulse;
      post("/health");
    }
    std::unique_lock lock(mutex_);
    if (woken_.wait_until(lock, next, [this] { return stopping_; })) {
      return;
    }
  }
}

void Agones::sign_off() {
  failing_ = false;
  for (int tries = 1; !post("/shutdown") && tries < shutdown_tries; ++tries) {
    std::this_thread::sleep_for(period_ / 8);
  }
}

bool Agones::post(const std::string& path) {
  const std::string problem = post_to_sidecar(port_, path);
  if (!problem.empty() && !failing_) {
    log_->warn("Agones did not take " + path + " on port " + std::to_string(port_) + " (" +
               problem + "); trying again");
  }
  failing_ = !problem.empty();
  return problem.empty();
}

}  // namespace orrery::server
