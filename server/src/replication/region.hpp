// The entities of one cell that one audience may see. Secrets are kept by this division alone: a
// stream is made from one region, and a client is given only the streams that admit it.
#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include <orrery/protocol/stream_state.hpp>
#include <orrery/server/audience.hpp>

#include "replication/cell.hpp"

namespace orrery::server {

using protocol::Slot;

/// Who a client is.
struct Clearance {
  Teams teams = 0;
  Entity seat{};

  auto operator<=>(const Clearance&) const = default;
};

/// Everyone, or else some teams and one seat.
struct Viewers {
  bool everyone = true;
  Teams teams = 0;
  Entity seat{};

  [[nodiscard]] bool admits(const Clearance& client) const {
    return everyone || (teams & client.teams) != 0 || (seat && seat == client.seat);
  }
  [[nodiscard]] bool nobody() const { return !everyone && teams == 0 && !seat; }

  auto operator<=>(const Viewers&) const = default;
};

struct RegionKey {
  /// A client must be among both: those who see the entity, and those who see this part of it, or
  /// the descendant for whose sake it is here.
  RegionKey(Cell own_cell, protocol::Part own_part, const Viewers& one, const Viewers& other)
      : cell(own_cell),
        part(own_part),
        first(std::min(one, other)),
        second(one == other ? Viewers{} : std::max(one, other)) {}

  [[nodiscard]] bool admits(const Clearance& client) const {
    return first.admits(client) && second.admits(client);
  }

  auto operator<=>(const RegionKey&) const = default;

  Cell cell;
  protocol::Part part;
  Viewers first;
  Viewers second;
};

/// An entity keeps its slot while it is here, and has the same one in each of the region's streams.
class Region {
 public:
  Region(const RegionKey& key, std::size_t index, const Bounds& bounds)
      : index_(index), bounds_(bounds), key_(key) {}

  [[nodiscard]] const RegionKey& key() const { return key_; }
  [[nodiscard]] const Bounds& bounds() const { return bounds_; }
  /// Small, and used again once the region is gone.
  [[nodiscard]] std::size_t index() const { return index_; }
  [[nodiscard]] std::size_t size() const { return members_.size() - vacant_.size(); }
  /// By slot, with no entity in a vacant one.
  [[nodiscard]] std::span<const Entity> members() const { return members_; }

  /// Takes the lowest vacant slot, which keeps the clients' tables short.
  Slot add(Entity entity) {
    idle = false;
    if (vacant_.empty()) {
      members_.push_back(entity);
      return static_cast<Slot>(members_.size() - 1);
    }
    std::ranges::pop_heap(vacant_, std::greater{});
    const Slot slot = vacant_.back();
    vacant_.pop_back();
    members_[slot] = entity;
    return slot;
  }

  void remove(Slot slot) {
    members_[slot] = {};
    vacant_.push_back(slot);
    std::ranges::push_heap(vacant_, std::greater{});
  }

  /// It has an open stream, so changes to its members must be noted.
  bool watched = false;
  /// It has a stream, open or not, and so it must stay.
  bool held = false;
  /// It has been empty since the last sweep.
  bool idle = false;
  /// It has been empty for so long that clients are to forget it.
  bool retired = false;

 private:
  std::size_t index_;
  Bounds bounds_;
  RegionKey key_;
  std::vector<Entity> members_;
  std::vector<Slot> vacant_;
};

}  // namespace orrery::server
