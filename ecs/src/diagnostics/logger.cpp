#include <algorithm>
#include <numeric>
#include <utility>

#include "diagnostics/world_log.hpp"

namespace orrery {
namespace detail {
namespace {

void format_message(std::string_view format, std::span<const Printable> values, std::string& out) {
  out.clear();
  for (const Printable& value : values) {
    const std::size_t gap = format.find("{}");
    out += format.substr(0, gap);
    out += gap == std::string_view::npos && !out.empty() ? " " : "";
    value.append_to(out);
    format.remove_prefix(gap == std::string_view::npos ? format.size() : gap + 2);
  }
  out += format;
  if (std::size_t end = Logger::max_message_bytes; out.size() > end) {
    // Not in the middle of a UTF-8 sequence.
    while (end != 0 && (static_cast<unsigned char>(out[end]) & 0xc0U) == 0x80U) {
      --end;
    }
    out.erase(end).append("...");
  }
}

}  // namespace

void LogSource::write(LogLine::Level level, Entity entity, std::string_view format,
                      std::span<const Printable> values) {
  if (!log_->sink || claimed_.load(std::memory_order_relaxed) >= slots_.size()) {
    return;
  }
  const std::size_t index = claimed_.fetch_add(1, std::memory_order_relaxed);
  if (index < Logger::max_lines_per_second) {
    slots_[index].level = level;
    slots_[index].entity = entity;
    format_message(format, values, slots_[index].message);
  } else if (index == Logger::max_lines_per_second) {
    slots_[index] = {LogLine::Level::warning, {}, "its further lines of this second are left out"};
  }
}

void LogSource::flush(std::string_view name, std::uint64_t tick) {
  const std::size_t end = std::min(claimed_.load(), slots_.size());
  const std::size_t first = std::exchange(flushed_, end);
  if (first == end || !log_->sink) {
    return;
  }
  std::array<std::size_t, Logger::max_lines_per_second + 1> order{};
  const std::span fresh = std::span(order).first(end - first);
  std::iota(fresh.begin(), fresh.end(), first);
  std::ranges::sort(fresh, {}, [&](std::size_t index) {
    return std::tuple(index == Logger::max_lines_per_second, slots_[index].entity, index);
  });
  for (const std::size_t index : fresh) {
    log_->sink({slots_[index].level, tick, name, slots_[index].entity, slots_[index].message});
  }
}

LogSource& WorldLog::source(std::string_view name) {
  const auto found = sources_.find(name);
  return (found != sources_.end() ? found : sources_.emplace(name, *this).first)->second;
}

void WorldLog::flush(std::uint64_t tick) {
  for (auto& [name, source] : sources_) {
    source.flush(name, tick);
    if (tick % tick_rate_ == 0) {
      source.begin_second();
    }
  }
}

}  // namespace detail

std::string LogLine::text() const {
  return "tick " + to_text(tick) + ", " + std::string(source) +
         (entity ? ", entity " + to_text(entity) : "") + ": " + std::string(message);
}

void set_log_sink(World& world, std::function<void(const LogLine&)> sink) {
  world.extension<detail::WorldLog>().sink = std::move(sink);
}

Logger::Logger(World& world, std::string_view source, Entity entity)
    : source_(&world.extension<detail::WorldLog>().source(source)), entity_(entity) {}

void Logger::write(LogLine::Level level, std::string_view format,
                   std::span<const detail::Printable> values) const {
  source_->write(level, entity_, format, values);
}

}  // namespace orrery
