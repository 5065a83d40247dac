#include "base/log.hpp"

#include <atomic>
#include <climits>

#include <poll.h>
#include <spdlog/async.h>
#include <spdlog/details/null_mutex.h>
#include <spdlog/sinks/base_sink.h>
#include <unistd.h>

#include <orrery/protocol/json.hpp>
#include <orrery/protocol/printable.hpp>

namespace orrery::server {
namespace {

// spdlog's own stderr sink would wait for ever on a full pipe, and the server could then not stop.
class StderrSink final : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
 public:
  /// From now on, stop waiting for a stderr that takes nothing.
  void hurry() { hurried_ = true; }

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    spdlog::memory_buf_t line;
    formatter_->format(message, line);
    for (std::size_t written = 0; written < line.size() && await_room();) {
      const ssize_t size = write(STDERR_FILENO, &line[written],
                                 std::min<std::size_t>(line.size() - written, PIPE_BUF));
      if (size <= 0) {
        return;
      }
      written += static_cast<std::size_t>(size);
    }
  }

  void flush_() override {}

  bool await_room() {
    constexpr int patience_ms = 250;
    pollfd descriptor{STDERR_FILENO, POLLOUT, 0};
    while (!given_up_ && poll(&descriptor, 1, patience_ms) <= 0) {
      given_up_ = hurried_;
    }
    return !given_up_;
  }

  std::atomic<bool> hurried_{false};
  bool given_up_ = false;
};

}  // namespace

struct Log::Backend {
  static constexpr std::size_t queued_lines = 1024;

  explicit Backend(LogFormat format) : json(format == LogFormat::json) {
    logger->set_pattern(json ? R"({"time": "%Y-%m-%dT%H:%M:%S.%eZ", "level": "%l", %v})"
                             : "%Y-%m-%dT%H:%M:%S.%eZ %l %v",
                        spdlog::pattern_time_type::utc);
  }
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  ~Backend() {
    sink->hurry();
    // The writer ends first, so that it is never the one that frees the logger.
    writer.reset();
  }

  std::shared_ptr<StderrSink> sink = std::make_shared<StderrSink>();
  std::shared_ptr<spdlog::details::thread_pool> writer =
      std::make_shared<spdlog::details::thread_pool>(queued_lines, 1);
  std::shared_ptr<spdlog::logger> logger = std::make_shared<spdlog::async_logger>(
      "orrery", sink, writer, spdlog::async_overflow_policy::overrun_oldest);
  bool json;
};

Log::Log(LogFormat format) : backend_(std::make_shared<Backend>(format)) {}

Log::Log(const Log& log, std::string world) : backend_(log.backend_), world_(std::move(world)) {}

Log::~Log() = default;

std::string Log::message(std::string_view text) const {
  if (!backend_->json) {
    return protocol::printable(world_.empty() ? std::string(text)
                                              : world_ + ": " + std::string(text));
  }
  const auto member = [](const std::string& name, std::string_view value) {
    return protocol::json_string(name) + ": " + protocol::json_string(protocol::printable(value));
  };
  return (world_.empty() ? "" : member("world", world_) + ", ") + member("message", text);
}

void Log::info(std::string_view text) { backend_->logger->info(message(text)); }

void Log::warn(std::string_view text) { backend_->logger->warn(message(text)); }

void Log::error(std::string_view text) { backend_->logger->error(message(text)); }

}  // namespace orrery::server
