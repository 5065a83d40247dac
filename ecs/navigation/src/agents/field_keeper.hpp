// Gives flow fields to goals that many agents share, builds them a slice a tick, builds them again
// when they are out of date, and drops those that nobody uses.
#pragma once

#include <map>

#include "agents/step_context.hpp"

namespace orrery::navigation::detail {

class FieldKeeper {
 public:
  explicit FieldKeeper(StepContext& step) : step_(&step) {}

  /// `waiting` is in the order of the entities. Those that get a field have its index afterwards.
  void assign(std::span<const Walker> waiting);
  void build();

 private:
  /// A ground, and a target or else a node.
  using Key = std::tuple<std::uint32_t, Entity, std::uint32_t>;
  struct Group {
    std::size_t agents = 0;
    float reach = 0;
    const Walker* first = nullptr;
    std::uint8_t field = Wayfinding::no_field;
  };

  static Key key_of(const Walker& walker);
  void review();
  [[nodiscard]] std::uint8_t field_for(const Group& group);
  [[nodiscard]] const Ground* ground_of(const SharedField& field) const;
  void choose_builds();

  StepContext* step_;
  std::map<Key, Group> groups_;
  std::vector<SharedField*> builds_;
};

}  // namespace orrery::navigation::detail
