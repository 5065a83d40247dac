#include <algorithm>
#include <utility>

#include <orrery/ecs/detail/change_log.hpp>

namespace orrery::detail {

ChangeLog::Reader::Reader(ChangeLog& log) : log_(&log) { log.readers_.push_back(this); }

ChangeLog::Reader::~Reader() { std::erase(log_->readers_, this); }

std::optional<std::span<const Change>> ChangeLog::Reader::take() {
  const std::optional<std::size_t> first = std::exchange(next_, log_->entries_.size());
  if (!first) {
    return std::nullopt;
  }
  return std::span<const Change>(log_->entries_).subspan(*first);
}

void ChangeLog::record(std::span<const Entity> entities, ChangeKind kind, ComponentId component) {
  if (!readers_.empty()) {
    for (const Entity entity : entities) {
      record({entity, kind, component});
    }
  }
}

void ChangeLog::make_room() {
  std::size_t read_by_all = entries_.size();
  for (Reader* reader : readers_) {
    if (reader->next_ && entries_.size() - *reader->next_ >= max_unread) {
      reader->next_.reset();
    }
    read_by_all = std::min(read_by_all, reader->next_.value_or(read_by_all));
  }
  if (read_by_all != 0) {
    std::ranges::copy(std::span(entries_).subspan(read_by_all), entries_.begin());
    entries_.resize(entries_.size() - read_by_all);
  }
  for (Reader* reader : readers_) {
    if (reader->next_) {
      *reader->next_ -= read_by_all;
    }
  }
  // Leaving half of the room free keeps the cost of the copy constant per change.
  entries_.reserve(std::max<std::size_t>(1024, 2 * entries_.size()));
}

}  // namespace orrery::detail
