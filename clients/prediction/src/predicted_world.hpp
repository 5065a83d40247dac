// The world in which a client runs the predicted systems. It has the player's predicted entities,
// which can be put back to any tick, among scenery that is always as the server last sent it.
#pragma once

#include <map>
#include <set>
#include <string>

#include <orrery/ecs/detail/change_tracker.hpp>
#include <orrery/ecs/detail/event_log.hpp>
#include <orrery/ecs/detail/mirror.hpp>
#include <orrery/ecs/detail/prediction_codec.hpp>
#include <orrery/ecs/job_pool.hpp>
#include <orrery/ecs/schedule.hpp>

namespace orrery::prediction {

using detail::PredictionCodec;
using detail::Record;
using detail::Records;

/// The value of an input or an event, as it lies in memory.
struct TypedValue {
  const ComponentType* type = nullptr;
  std::vector<std::byte> bytes;

  bool operator==(const TypedValue&) const = default;
};

class PredictedWorld {
 public:
  /// By name.
  using Assets = std::map<std::string, std::string>;

  /// Throws Error if a predicted system takes what a client cannot have. The codec must outlive it.
  PredictedWorld(const Module& module, const PredictionCodec& codec, unsigned tick_rate,
                 const Assets& assets);

  [[nodiscard]] std::span<const ComponentType* const> events() const { return events_->types(); }

  /// Returns false if `restore` must come before the next step.
  bool change_scenery(Records changes);
  void restore(std::uint64_t tick, Entity player, const Records& owned);
  /// Runs the next tick. It adds the events that the player is sure to hear to `effects`.
  Records step(std::span<const TypedValue> inputs, std::vector<TypedValue>& effects);

 private:
  /// Returns the entity's Parent, which is added once all are there.
  Entity put(Entity entity, const Record& record);
  void put_all(const Records& owned);
  void note_changed_scenery();
  [[nodiscard]] bool is_owned(Entity entity) const;

  const PredictionCodec* codec_;
  World world_;
  JobPool pool_{1};
  detail::Mirror mirror_{world_};
  detail::ChangeTracker tracker_{world_.storage(), {}};
  detail::EventLog* events_ = &world_.extension<detail::EventLog>();
  std::unique_ptr<Schedule> schedule_;

  std::uint64_t tick_ = 0;
  Entity player_;
  std::set<Entity> owned_;
  Records scenery_;
  /// Scenery that the world does not have as it should be.
  std::set<Entity> stale_;
  /// The id with the highest index so far.
  Entity highest_;
};

}  // namespace orrery::prediction
