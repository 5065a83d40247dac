// Takes each tick's events to those who should hear them. An event is encoded once, and a run of
// events for the same recipients shares one buffer.
#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include <orrery/ecs/detail/event_log.hpp>
#include <orrery/protocol/json.hpp>

#include "players/outbox_file.hpp"
#include "players/player_sessions.hpp"

namespace orrery::server {

/// Only the tick thread uses it. Its arguments must outlive it.
class EventDispatcher {
 public:
  /// `outbox` is a file's path, or empty.
  EventDispatcher(const EntryApplier& applier, const PlayerSessions& sessions,
                  const Publisher& publisher, const std::string& outbox, Log& log);

  /// Call it after each tick, and before PlayerSessions::after_tick.
  void gather(std::uint64_t tick);
  /// Outbox events are held until their tick is durable, so that no crash can undo their cause.
  std::vector<Delivery> dispatch(std::uint64_t durable_tick);
  [[nodiscard]] bool holds_results() const { return !results_.empty(); }

 private:
  struct Batch {
    detail::Recipients to;
    /// For one player.
    ClientId client;
    protocol::Frame frames{};
  };

  struct Results {
    std::uint64_t tick;
    protocol::Frame frames{};
    std::string lines{};
  };

  std::vector<Delivery> address_batches();
  void add_result(std::uint64_t tick, const protocol::Value& value, const protocol::Frame& frame);

  const EntryApplier* applier_;
  const PlayerSessions* sessions_;
  const Publisher* publisher_;
  Log* log_;
  std::unique_ptr<OutboxFile> file_;
  /// By struct.
  std::vector<protocol::JsonShape> shapes_;
  std::vector<Batch> batches_;
  std::deque<Results> results_;
  std::size_t held_bytes_ = 0;
  bool dropping_ = false;
};

}  // namespace orrery::server
