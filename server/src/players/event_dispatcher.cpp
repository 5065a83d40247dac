#include "players/event_dispatcher.hpp"

#include <algorithm>
#include <utility>

#include "base/log.hpp"
#include "simulation/entry_applier.hpp"

namespace orrery::server {

using Recipient = detail::Recipients::Kind;

namespace {

/// Finds the clients that see a cell, without asking each client about each event.
class CellWatchers {
 public:
  CellWatchers(std::vector<Cell> cells, std::span<const EventWatcher> watchers)
      : cells_(std::move(cells)) {
    std::ranges::sort(cells_);
    cells_.erase(std::ranges::unique(cells_).begin(), cells_.end());
    seen_by_.resize(cells_.size());
    for (const EventWatcher& watcher : watchers) {
      for (const Window& window : watcher.windows) {
        add(watcher, window.cells);
      }
    }
  }

  /// It must be one of those that were given.
  [[nodiscard]] std::span<const EventWatcher* const> of(Cell cell) const {
    return seen_by_[place_from(cell)];
  }

 private:
  [[nodiscard]] std::size_t place_from(Cell cell) const {
    return static_cast<std::size_t>(std::ranges::lower_bound(cells_, cell) - cells_.begin());
  }

  void add(const EventWatcher& watcher, const CellRange& range) {
    for (std::size_t place = place_from(range.low);
         place < cells_.size() && cells_[place].x <= range.high.x;) {
      const Cell cell = cells_[place];
      if (!range.contains(cell)) {
        place = place_from({cell.z < range.low.z ? cell.x : cell.x + 1, range.low.z});
        continue;
      }
      if (auto& seers = seen_by_[place++]; seers.empty() || seers.back() != &watcher) {
        seers.push_back(&watcher);
      }
    }
  }

  std::vector<Cell> cells_;
  std::vector<std::vector<const EventWatcher*>> seen_by_;
};

bool is_for_an_area(const detail::Recipients& to) {
  return to.kind == Recipient::area || to.kind == Recipient::area_of_teams;
}

}  // namespace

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

std::vector<Delivery> EventDispatcher::address_batches() {
  const auto cell_of = [this](const Batch& batch) {
    return publisher_->grid().containing(batch.to.x, batch.to.z);
  };
  std::vector<Cell> cells;
  bool all_for_players = true;
  for (const Batch& batch : batches_) {
    all_for_players = all_for_players && batch.to.kind == Recipient::player;
    if (is_for_an_area(batch.to)) {
      cells.push_back(cell_of(batch));
    }
  }
  const auto watchers = all_for_players ? std::vector<EventWatcher>() : publisher_->watchers();
  const CellWatchers cell_watchers(std::move(cells), watchers);

  std::vector<Delivery> deliveries;
  for (Batch& batch : batches_) {
    const auto frames = std::make_shared<const protocol::Frame>(std::move(batch.frames));
    const detail::Recipients& to = batch.to;
    const bool by_teams = to.kind == Recipient::teams || to.kind == Recipient::area_of_teams;
    const auto offer = [&](const EventWatcher& watcher) {
      if (!by_teams || (watcher.teams & to.teams) != 0) {
        deliveries.push_back({watcher.client, frames});
      }
    };
    if (to.kind == Recipient::player) {
      deliveries.push_back({batch.client, frames});
    } else if (is_for_an_area(to)) {
      for (const EventWatcher* watcher : cell_watchers.of(cell_of(batch))) {
        offer(*watcher);
      }
    } else {
      std::ranges::for_each(watchers, offer);
    }
  }
  batches_.clear();
  return deliveries;
}

std::vector<Delivery> EventDispatcher::dispatch(std::uint64_t durable_tick) {
  std::vector<Delivery> deliveries = address_batches();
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
