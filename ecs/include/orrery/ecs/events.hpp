// Events: things that happened, each sent once to the clients that should know.
//
//   struct Hit { Entity victim; float damage; };
//   ORRERY_STRUCT(Hit, field(victim), field(damage));
//
//   void explode(const Position& position, Events<Hit> hits) { ... hits.to_area(position, {...}); }
//
// A system or a command's handler takes `Events<T>`, and that declares T to clients. Events arrive
// in order, stamped with their tick. A client that is not connected misses them, so keep in
// components whatever it must know.
#pragma once

#include <orrery/ecs/detail/event_log.hpp>
#include <orrery/ecs/detail/intake.hpp>
#include <orrery/ecs/math.hpp>

namespace orrery {

/// A parameter of systems and handlers that sends events of type T, which is declared with
/// ORRERY_STRUCT.
template <detail::Declared T>
class Events : public Ordered<Events<T>> {
 public:
  /// @private For Orrery's own use.
  Events(detail::KeyedRecords& records, const detail::Turn& turn)
      : Ordered<Events>(turn), records_(&records) {}

  /// Sends an event to one player, or to one service.
  void to(Entity player, const T& event) const { send({Kind::player, player}, event); }
  /// Sends an event to the clients that are in any of these teams.
  void to_teams(Teams teams, const T& event) const { send({Kind::teams, {}, teams}, event); }
  /// Sends an event to the clients that have the place in view. The place's height is ignored.
  void to_area(const Vec3& place, const T& event) const {
    send({Kind::area, {}, 0, place.x, place.z}, event);
  }
  /// Sends an event to the clients that have the place in view and are in any of these teams.
  void to_area(const Vec3& place, Teams teams, const T& event) const {
    send({Kind::area_of_teams, {}, teams, place.x, place.z}, event);
  }
  /// Sends an event to every client, including spectators.
  void to_all(const T& event) const { send({Kind::all}, event); }
  /// Sends a result to the outside world: to the outbox file and to services. A replay does not
  /// deliver it again.
  void to_outbox(const T& event) const { send({Kind::outbox}, event); }

 private:
  using Kind = detail::Recipients::Kind;

  void send(const detail::Recipients& recipients, const T& event) const {
    detail::EventLog::record(*records_, this->turn_, {&detail::authored_type<T>, recipients},
                             &event);
  }

  detail::KeyedRecords* records_;
};

namespace detail {

template <class T>
struct Parameter<Events<T>> {
  static constexpr unsigned need = needs::nothing;
  explicit Parameter(SystemSetup& setup)
      : log(&setup.host().extension<EventLog>()), records(log->open(&setup, setup.lanes())) {
    log->declare(authored_type<T>);
  }
  void prepare() const { log->forget_old(); }
  [[nodiscard]] auto open(const Task& task) const {
    return [this, &task](std::size_t row) { return Events<T>(*records, task.turn(row)); };
  }
  EventLog* log;
  std::shared_ptr<KeyedRecords> records;
};

template <class T>
struct Argument<Events<T>> {
  static void prepare(World& world) { world.extension<EventLog>().declare(authored_type<T>); }
  static Events<T> from(const Call& call) {
    return {call.world->extension<EventLog>().of_handlers(), {}};
  }
};

}  // namespace detail

}  // namespace orrery
