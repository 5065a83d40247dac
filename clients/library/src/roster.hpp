// Finds an entity's record by its id. Streams stand at different ticks, and an ancestor is in the
// cell of each of its descendants, so an id can have several. The newest one speaks for it.
#pragma once

#include <cstdint>
#include <functional>
#include <unordered_map>
#include <vector>

#include <orrery/client/entity_view.hpp>
#include <orrery/protocol/messages.hpp>
#include <orrery/protocol/stream_state.hpp>

namespace orrery::client::detail {

struct Stream {
  /// The last two are the client's own. They stand in for records that were removed at `tick`,
  /// until every stream has reached it.
  enum class Kind : std::uint8_t { live, departed, destroyed };

  protocol::StreamState state;
  protocol::Part part;
  std::uint64_t tick;
  Kind kind = Kind::live;
  /// The server has said that it keeps up with this tier.
  std::uint8_t tier = protocol::StreamTier::none;
  /// Its records are known to have been right at this tick, or were before its last block.
  std::uint64_t right_at = 0;
};

class Roster {
 public:
  /// The record that speaks for the id, if any.
  [[nodiscard]] Record find(std::uint64_t id) const { return entries_[place_of(id)].record; }
  [[nodiscard]] bool speaks(std::uint64_t id, Record record) const {
    return !rivals_.contains(id) || find(id) == record;
  }
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Calls `visit(stream)` for the id's records other than this one.
  template <class Visit>
  void each_other(std::uint64_t id, Record record, Visit visit) const {
    const auto rivals = rivals_.find(id);
    if (rivals == rivals_.end()) {
      return;
    }
    // If this one is a rival, the speaker is visited in its place.
    for (const Record other : rivals->second) {
      visit(*(other == record ? find(id) : other).stream);
    }
  }

  void prefetch(std::uint64_t id) const {
    const std::size_t home = home_of(id);
    protocol::prefetch_line(&entries_[home]);
    protocol::prefetch_line(&entries_[(home + 1) & (entries_.size() - 1)]);
  }

  // After these, which record speaks is undecided until `elect`.
  void add(std::uint64_t id, Record record);
  void remove(std::uint64_t id, Record record);

  /// Calls `changing(id)` before another record takes over.
  void elect(const std::function<void(std::uint64_t)>& changing);

 private:
  struct Entry {
    std::uint64_t id = 0;
    Record record;
  };

  [[nodiscard]] std::size_t home_of(std::uint64_t id) const {
    return (id * 0x9e3779b97f4a7c15) >> shift_;
  }
  /// Where the id is, or where it would go.
  [[nodiscard]] std::size_t place_of(std::uint64_t id) const;
  void erase(std::size_t place);
  void grow();

  /// Open addressing, because a node per entity would cost each spawn several cache misses.
  std::vector<Entry> entries_{2};
  unsigned shift_ = 63;
  std::size_t size_ = 0;
  /// The other records of the few ids that have several.
  std::unordered_map<std::uint64_t, std::vector<Record>> rivals_;
};

}  // namespace orrery::client::detail
