#include "players/event_dispatcher.hpp"

#include <utility>

#include "base/log.hpp"
#include "simulation/entry_applier.hpp"

namespace orrery::server {

using Recipient = detail::Recipients::Kind;

EventDispatcher::EventDispatcher(const EntryApplier& applier, const PlayerSessions& sessions,
                                 const Publisher& publisher, const std::string& outbox, Log& log)
    : applier_(&applier),
      sessions_(&sessions),
      publisher_(&publisher),
      log_(&log),
      file_(outbox.empty() ? nullptr : std::make_unique<OutboxFile>(outbox, log)) {
  for (const protocol::StructSchema& schema : applier.structs()) {
    shapes_.emplace_back(schema.fields);
  }
}

void EventDispatcher::gather(std::uint64_t tick) {
  for (const auto& [to, value] : applier_->events()) {
    const ClientId client = sessions_->client_of(to.player);
    if (to.kind == Recipient::player && client == 0) {
      continue;
    }
    const protocol::Frame frame = protocol::encode(protocol::Event{tick, value});
    if (to.kind == Recipient::outbox) {
      add_result(tick, value, frame);
      continue;
    }
    if (batches_.empty() || batches_.back().to != to || batches_.back().client != client) {
      batches_.push_back({to, client});
    }
    batches_.back().frames.insert(batches_.back().frames.end(), frame.begin(), frame.end());
  }
}

void EventDispatcher::add_result(std::uint64_t tick, const protocol::Value& value,
                                 const protocol::Frame& frame) {
  const bool full = held_bytes_ > OutboxFile::max_waiting_bytes;
  if (!std::exchange(dropping_, full) && full) {
    log_->warn("too many outbox events are waiting, so further ones are being dropped");
  }
  if (full) {
    return;
  }
  held_bytes_ += frame.size();
  if (results_.empty() || results_.back().tick != tick) {
    results_.push_back({tick});
  }
  Results& results = results_.back();
  results.frames.insert(results.frames.end(), frame.begin(), frame.end());
  if (file_) {
    results.lines.append(R"({"tick": )").append(std::to_string(tick)).append(", ");
    results.lines.append(protocol::json_string(applier_->structs()[value.type].name)).append(": ");
    shapes_[value.type].append(value.words, results.lines);
    results.lines += "}\n";
  }
}

std::vector<Delivery> EventDispatcher::dispatch(std::uint64_t durable_tick) {
  std::vector<Delivery> deliveries;
  std::vector<EventWatcher> watchers;
  for (Batch& batch : batches_) {
    const auto frames = std::make_shared<const protocol::Frame>(std::move(batch.frames));
    const detail::Recipients& to = batch.to;
    if (to.kind == Recipient::player) {
      deliveries.push_back({batch.client, frames});
      continue;
    }
    if (watchers.empty()) {
      watchers = publisher_->watchers();
    }
    const bool by_teams = to.kind == Recipient::teams || to.kind == Recipient::area_of_teams;
    const bool by_area = to.kind == Recipient::area || to.kind == Recipient::area_of_teams;
    const Cell cell = publisher_->grid().containing(to.x, to.z);
    for (const EventWatcher& watcher : watchers) {
      if ((!by_teams || (watcher.teams & to.teams) != 0) && (!by_area || watcher.sees(cell))) {
        deliveries.push_back({watcher.client, frames});
      }
    }
  }
  batches_.clear();

  for (; !results_.empty() && results_.front().tick <= durable_tick; results_.pop_front()) {
    const auto frames = std::make_shared<const protocol::Frame>(std::move(results_.front().frames));
    held_bytes_ -= frames->size();
    for (const ClientId service : sessions_->services()) {
      deliveries.push_back({service, frames});
    }
    if (file_) {
      file_->add(results_.front().lines);
    }
  }
  return deliveries;
}

}  // namespace orrery::server
