// The deterministic half of matches. It applies the store's answers, which come as entries, and
// after each tick notes in the Ledger what the store must hear.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include <orrery/ecs/module.hpp>

#include "simulation/entry.hpp"
#include "simulation/ledger.hpp"

namespace orrery::server {

/// The world must outlive it.
class MatchRules {
 public:
  /// Null unless the module has `matches::install`. Throws Error for a profile that cannot be kept.
  static std::unique_ptr<MatchRules> of(World& world, const Module& module);

  MatchRules(World& world, const Module& module);

  /// In the order of their names.
  [[nodiscard]] std::span<const ComponentType* const> profile() const { return profile_; }
  [[nodiscard]] const Ledger& ledger() const { return *ledger_; }

  /// For `arrive` and the kinds after it. Throws Error.
  void check(const Entry& entry) const;
  /// For the kinds after `arrive`.
  void carry_out(const Entry& entry);
  /// Gives a new player its profile, and what it has brought along.
  void equip(Entity player, const Entry& entry);
  /// Call it after each tick, before those who are Leaving are destroyed.
  void settle();

 private:
  [[nodiscard]] bool travels(const ComponentType& type, bool of_player, bool has_account) const;
  [[nodiscard]] bool has_account(Entity player) const;
  [[nodiscard]] std::string packed_group(Entity player) const;
  void check_departure(const Entry& entry) const;
  /// Returns whether the profile differs from the row's, which it then brings up to date.
  bool refresh(Entity player, LedgerRow& row);
  void note_departure(Entity player, LedgerRow& row);
  void confirm(const Entry& entry);

  World* world_;
  Ledger* ledger_;
  std::vector<const ComponentType*> profile_;
  /// Inputs and claims come from the connection, and not from the last world.
  std::vector<const ComponentType*> from_client_;
  // Scratch memory.
  std::string packed_;
  std::vector<Entity> changed_;
};

}  // namespace orrery::server
