#include "runtime/agones.hpp"

#include <charconv>
#include <cstdlib>
#include <iomanip>
#include <utility>

#include <asio/ip/tcp.hpp>

#include "base/input_error.hpp"
#include "base/json.hpp"
#include "base/log.hpp"

namespace orrery::server {
namespace {

constexpr std::chrono::seconds sidecar_patience{2};
constexpr int shutdown_tries = 3;
constexpr std::streamsize max_sidecar_answer = 1 << 20;

/// Returns the body of a GET's answer. Throws std::runtime_error.
std::string ask_sidecar(std::uint16_t port, const std::string& method, const std::string& path) {
  asio::ip::tcp::iostream stream;
  stream.expires_after(sidecar_patience);
  stream.connect(asio::ip::tcp::endpoint(asio::ip::address_v4::loopback(), port));
  const std::string host = "Host: localhost:" + std::to_string(port) + "\r\n";
  // In HTTP/1.0 a body is never sent in chunks, and ends with the connection.
  stream << (method == "GET" ? "GET " + path + " HTTP/1.0\r\n" + host + "\r\n"
                             : "POST " + path + " HTTP/1.1\r\n" + host +
                                   "Content-Type: application/json\r\nContent-Length: 2\r\n"
                                   "Connection: close\r\n\r\n{}");
  std::string version;
  int status = 0;
  if (!(stream >> std::setw(16) >> version >> status) || !version.starts_with("HTTP/")) {
    throw std::runtime_error(stream.error() ? stream.error().message() : "the answer is not HTTP");
  }
  if (status / 100 != 2) {
    throw std::runtime_error("status " + std::to_string(status));
  }
  std::string rest(method == "GET" ? max_sidecar_answer : 0, '\0');
  rest.resize(static_cast<std::size_t>(stream.read(rest.data(), std::ssize(rest)).gcount()));
  return rest.erase(0, rest.find("\r\n\r\n"));
}

}  // namespace

std::unique_ptr<Agones> Agones::from_environment(Hooks hooks, Log& log) {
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
  return std::make_unique<Agones>(port, std::move(hooks), log);
}

Agones::Agones(std::uint16_t port, Hooks hooks, Log& log, std::chrono::milliseconds period)
    : port_(port), hooks_(std::move(hooks)), log_(&log), period_(period), thread_([this] {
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

void Agones::set_loaded() {
  const std::scoped_lock lock(mutex_);
  loaded_ = true;
  woken_.notify_one();
}

bool Agones::await_loading() {
  std::unique_lock lock(mutex_);
  while (!woken_.wait_for(lock, period_, [this] { return loaded_ || stopping_; })) {
    lock.unlock();
    post("/health");
    lock.lock();
  }
  return loaded_;
}

bool Agones::sleep_until(TimePoint deadline) {
  std::unique_lock lock(mutex_);
  return !woken_.wait_until(lock, deadline, [this] { return stopping_; });
}

void Agones::report() {
  if (!await_loading()) {
    return;
  }
  bool ready = false;
  TimePoint reported = TimePoint::min();
  TimePoint next = Clock::now();
  do {
    if (Clock::now() >= next) {
      next = Clock::now() + period_;
      if (!ready && post("/ready")) {
        ready = true;
        log_->info(std::string("Agones knows that the server is ready") +
                   (hooks_.on_allocated ? "; no tick runs until it is allocated" : ""));
      }
      if (const TimePoint pulse = hooks_.pulse(); std::exchange(reported, pulse) != pulse) {
        post("/health");
      }
    }
    if (ready && hooks_.on_allocated) {
      ask_about_allocation();
    }
  } while (sleep_until(hooks_.on_allocated ? std::min(next, Clock::now() + (period_ / 8)) : next));
}

void Agones::ask_about_allocation() {
  const Json server = Json::parse(ask("GET", "/gameserver").value_or(""), nullptr, false);
  if (const Json::json_pointer state("/status/state");
      server.contains(state) && server[state] == "Allocated") {
    log_->info("Agones has allocated the server");
    std::exchange(hooks_.on_allocated, {})();
  }
}

void Agones::sign_off() {
  failing_ = false;
  for (int tries = 1; !post("/shutdown") && tries < shutdown_tries; ++tries) {
    std::this_thread::sleep_for(period_ / 8);
  }
}

std::optional<std::string> Agones::ask(const std::string& method, const std::string& path) {
  try {
    std::string body = ask_sidecar(port_, method, path);
    failing_ = false;
    return body;
  } catch (const std::runtime_error& error) {
    if (!std::exchange(failing_, true)) {
      log_->warn("Agones did not take " + path + " on port " + std::to_string(port_) + " (" +
                 error.what() + "); trying again");
    }
    return std::nullopt;
  }
}

}  // namespace orrery::server
