// The deterministic half of play: it checks entries and applies them to a world, moves players
// through their first and last ticks, and gathers each tick's events.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <orrery/ecs/detail/event_log.hpp>
#include <orrery/ecs/player.hpp>
#include <orrery/ecs/query.hpp>
#include <orrery/server/command.hpp>

#include "codec/struct_codec.hpp"
#include "simulation/entry.hpp"
#include "simulation/match_rules.hpp"
#include "simulation/tickets.hpp"

namespace orrery::server {

struct OutgoingEvent {
  detail::Recipients to;
  protocol::Value value;
};

/// The world must outlive it.
class EntryApplier {
 public:
  using Observer = std::function<void(const Entry&)>;

  /// Call it once the module's systems are set up. Throws Error if the module is at odds with
  /// itself.
  EntryApplier(World& world, const Module& module);

  /// In the order of their uses, and then of their names.
  [[nodiscard]] const std::vector<protocol::StructSchema>& structs() const { return structs_; }
  /// The types of the commands and the events.
  [[nodiscard]] std::vector<const ComponentType*> messages() const;

  /// An entry that is not valid is rejected and changes nothing. The observer, if there is one,
  /// sees any other just before it is applied. For a join or an enlisting, the answer has the
  /// entity.
  protocol::Answer apply(const Entry& entry, const Observer& observer,
                         std::vector<std::string>& warnings);

  /// Call it after each tick.
  void settle();
  /// Those of the last tick.
  [[nodiscard]] std::span<const OutgoingEvent> events() const { return events_; }

  [[nodiscard]] Tickets& tickets() { return tickets_; }
  /// Null unless the world has `matches::install`.
  [[nodiscard]] const MatchRules* match_rules() const { return match_rules_.get(); }

 private:
  struct Kind {
    StructCodec codec;
    const detail::Intake* intake;
    /// The value that is being applied.
    std::vector<std::byte> value{};
  };

  // These throw Error.
  void check(const Entry& entry);
  void decode_all(const Entry& entry, std::initializer_list<protocol::Use> uses);
  void decode(const protocol::Value& value, Entity sender);
  void check_command(const Entry& entry);

  Answer carry_out(const Entry& entry, std::vector<std::string>& warnings);
  Entity join(const Entry& entry);
  [[nodiscard]] Entity find_service(std::string_view name) const;
  Answer run_handler(const Entry& entry, std::vector<std::string>& warnings);
  void give(Entity player, protocol::Use use);
  template <class T, class Change>
  void edit(Entity entity, const Change& change);
  void gather_events();

  World* world_;
  std::vector<Kind> kinds_;
  std::vector<protocol::StructSchema> structs_;
  Query<With<Player, Joining>, Including<Disabled>> joining_;
  Query<With<Player, Leaving>, Including<Disabled>> leaving_;
  Query<With<Player, Kick>, Including<Disabled>> kicked_;
  Query<With<Service>, Including<Disabled>> services_;
  Tickets tickets_;
  std::unique_ptr<MatchRules> match_rules_;
  /// What a handler records.
  CommandBuffer commands_;
  /// Commands since the last tick.
  std::uint64_t handled_ = 0;
  std::vector<OutgoingEvent> events_;
};

}  // namespace orrery::server
