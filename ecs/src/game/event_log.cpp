#include <algorithm>
#include <cstring>

#include <orrery/ecs/detail/event_log.hpp>

namespace orrery::detail {

void EventLog::declare(const ComponentType& type) {
  if (std::ranges::find(types_, &type) == types_.end()) {
    types_.push_back(&type);
  }
}

std::shared_ptr<KeyedRecords> EventLog::open(const void* system, unsigned lanes) {
  std::erase_if(systems_, [](const auto& entry) { return entry.second.expired(); });
  if (!systems_.empty() && systems_.back().first == system) {
    return systems_.back().second.lock();
  }
  auto records = std::make_shared<KeyedRecords>(lanes);
  systems_.emplace_back(system, records);
  return records;
}

void EventLog::forget_old() {
  if (std::exchange(tick_, world_->time().tick) == world_->time().tick) {
    return;
  }
  for (const auto& [system, weak] : systems_) {
    if (const auto records = weak.lock(); records && !records->empty()) {
      records->clear();
    }
  }
}

void EventLog::drain(const std::function<void(const Header&, const std::byte*)>& take) {
  const auto empty_out = [&](KeyedRecords& records) {
    if (records.empty()) {
      return;
    }
    for (const KeyedRecords::Record& record : records.sorted()) {
      const std::byte* bytes = records.bytes(record);
      take(load<Header>(bytes), bytes + sizeof(Header));
    }
    records.clear();
  };
  empty_out(handlers_);
  for (const auto& [system, weak] : systems_) {
    if (const auto records = weak.lock()) {
      empty_out(*records);
    }
  }
}

void EventLog::record(KeyedRecords& records, const Turn& turn, const Header& header,
                      const void* value) {
  std::byte* bytes = records.append(turn, sizeof header + header.type->size);
  std::memcpy(bytes, &header, sizeof header);
  std::memcpy(bytes + sizeof header, value, header.type->size);
}

}  // namespace orrery::detail
