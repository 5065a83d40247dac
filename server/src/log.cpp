#include "log.hpp"

#include <spdlog/async.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include <orrery/protocol/printable.hpp>

namespace orrery::server {

struct Log::Backend {
  static constexpr std::size_t queued_lines = 1024;

  std::shared_ptr<spdlog::details::thread_pool> writer =
      std::make_shared<spdlog::details::thread_pool>(queued_lines, 1);
  std::shared_ptr<spdlog::logger> logger = std::make_shared<spdlog::async_logger>(
      "orrery", std::make_shared<spdlog::sinks::stderr_color_sink_mt>(), writer,
      spdlog::async_overflow_policy::overrun_oldest);
};

Log::Log() : backend_(std::make_unique<Backend>()) {
  backend_->logger->set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %^%l%$ %v", spdlog::pattern_time_type::utc);
}

Log::~Log() = default;

void Log::info(std::string_view text) { backend_->logger->info(protocol::printable(text)); }

void Log::warn(std::string_view text) { backend_->logger->warn(protocol::printable(text)); }

}  // namespace orrery::server
