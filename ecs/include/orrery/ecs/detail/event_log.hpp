// Where a world's events wait, from when they are sent to the end of their tick.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <orrery/ecs/audience.hpp>
#include <orrery/ecs/detail/keyed_records.hpp>
#include <orrery/ecs/world.hpp>

namespace orrery::detail {

struct Recipients {
  enum class Kind : std::uint8_t { player, teams, area, area_of_teams, all, outbox };

  Kind kind = Kind::all;
  Entity player{};
  Teams teams = 0;
  float x = 0;
  float z = 0;

  bool operator==(const Recipients&) const = default;
};

class EventLog final : public Extension {
 public:
  /// Each record is one of these, and then the value.
  struct Header {
    const ComponentType* type;
    Recipients to;
  };

  explicit EventLog(World& world) : world_(&world) {}

  void declare(const ComponentType& type);
  [[nodiscard]] std::span<const ComponentType* const> types() const { return types_; }

  /// One list for each system, which lasts while the system holds it.
  std::shared_ptr<KeyedRecords> open(const void* system, unsigned lanes);
  KeyedRecords& of_handlers() { return handlers_; }
  /// Forgets what systems sent in earlier ticks, so that nothing piles up with no server.
  void forget_old();

  /// Gives up the events: those of handlers, and then each system's by sort key.
  void drain(const std::function<void(const Header&, const std::byte* value)>& take);

  static void record(KeyedRecords& records, const Turn& turn, const Header& header,
                     const void* value);

 private:
  World* world_;
  std::vector<const ComponentType*> types_;
  KeyedRecords handlers_{1};
  std::vector<std::pair<const void*, std::weak_ptr<KeyedRecords>>> systems_;
  std::uint64_t tick_ = 0;
};

}  // namespace orrery::detail
