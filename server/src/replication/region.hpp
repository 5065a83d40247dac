// The entities of one area that one audience may see. Secrets are kept by this division alone: a
// stream is made from one region, and a client is given only the streams that admit it.
#pragma once

#include <algorithm>
#include <map>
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
  RegionKey(const Area& own_area, protocol::Part own_part, const Viewers& one, const Viewers& other)
      : area(own_area),
        part(own_part),
        first(std::min(one, other)),
        second(one == other ? Viewers{} : std::max(one, other)) {}

  [[nodiscard]] bool admits(const Clearance& client) const {
    return first.admits(client) && second.admits(client);
  }

  auto operator<=>(const RegionKey&) const = default;

  Area area;
  protocol::Part part;
  Viewers first;
  Viewers second;
};

/// Small, and used again once the region is gone.
using RegionIndex = std::uint32_t;
inline constexpr RegionIndex no_region = UINT32_MAX;

using RegionsByKey = std::multimap<RegionKey, RegionIndex>;

/// An entity keeps its slot while it is here, and has the same one in each of the region's streams.
class alignas(64) Region {
 public:
  /// A crowd is spread over several regions with one key, so that no keyframe takes long to make.
  static constexpr std::size_t cell_capacity = 4096;
  /// A tile with more is divided into its cells.
  static constexpr std::size_t tile_capacity = 512;

  explicit Region(const RegionKey& key) : key_(key) {}

  [[nodiscard]] const RegionKey& key() const { return key_; }
  [[nodiscard]] std::size_t size() const { return members_.size() - vacant_.size(); }
  [[nodiscard]] bool is_full() const {
    return size() == (key_.area.whole_tile ? tile_capacity : cell_capacity);
  }
  /// By slot, with no entity in a vacant one.
  [[nodiscard]] std::span<const Entity> members() const { return members_; }

  /// Those that move take low slots, so the slots that change lie side by side. Those that rest
  /// take one that has just been vacated. Both save bytes, and cache misses on either end of the
  /// wire.
  Slot add(Entity entity, bool moving) {
    idle = false;
    moving_ += moving ? 1U : 0U;
    if (vacant_.empty()) {
      members_.push_back(entity);
      return static_cast<Slot>(members_.size() - 1);
    }
    const auto taken = choose_vacant(moving);
    const Slot slot = *taken;
    vacant_.erase(std::next(taken).base());
    members_[slot] = entity;
    return slot;
  }

  /// `moving` is as it was when the entity was added.
  void remove(Slot slot, bool moving) {
    moving_ -= moving ? 1U : 0U;
    members_[slot] = {};
    vacant_.push_back(static_cast<std::uint16_t>(slot));
  }

  void prefetch(Slot slot) const {
    protocol::prefetch_line(members_.data() + slot);
    protocol::prefetch_line(vacant_.data() + vacant_.size());
  }

  /// It has a stream, open or not, and so it must stay.
  bool held = false;
  /// It has been empty since the last sweep.
  bool idle = false;
  /// It has been empty for so long that clients are to forget it.
  bool retired = false;
  /// Only its index is left.
  bool freed = false;
  /// It was made or brought back in this update.
  bool is_new = false;

 private:
  [[nodiscard]] std::vector<std::uint16_t>::const_reverse_iterator choose_vacant(
      bool moving) const {
    constexpr std::size_t most_considered = 64;
    const auto first = vacant_.rbegin();
    const auto end =
        first + std::ssize(std::span(vacant_).last(std::min(vacant_.size(), most_considered)));
    // When most slots are vacant, short tables matter more.
    if (moving || vacant_.size() > size()) {
      return std::min_element(first, end);
    }
    const auto is_high = [this](std::uint16_t slot) { return slot > moving_ + (moving_ / 8); };
    const auto high = std::find_if(first, end, is_high);
    return high != end ? high : std::max_element(first, end);
  }

  /// How many of its members were moving when they came.
  std::uint32_t moving_ = 0;
  std::vector<Entity> members_;
  /// In the order in which they were vacated.
  std::vector<std::uint16_t> vacant_;
  RegionKey key_;
};

}  // namespace orrery::server
