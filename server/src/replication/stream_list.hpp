// The streams that one interest covers, for all the clients that have it. A large list is made in
// slices, over several snapshots, and is then kept up as regions come and go.
#pragma once

#include <set>
#include <vector>

#include "replication/interest.hpp"
#include "replication/streams.hpp"

namespace orrery::server {

/// Only the tick thread uses it. The regions and the streams must outlive it.
class StreamList {
 public:
  struct Entry {
    /// As in Interest::Terms.
    double distance;
    RegionIndex region;
    SubscribedStream stream;
    EncodedStream* encoded;
  };

  /// No tile that it cuts is merged for as long as it lives.
  StreamList(Interest interest, RegionGrid& regions, Streams& streams);
  StreamList(const StreamList&) = delete;
  StreamList& operator=(const StreamList&) = delete;
  ~StreamList();

  /// It cannot be complete before the merged tiles that it cuts are divided.
  [[nodiscard]] bool has_tiles_to_divide() const { return !to_divide_.empty(); }
  void divide_a_tile();
  /// How many regions it has yet to list.
  [[nodiscard]] std::size_t pending() const { return pending_.size(); }
  /// Both lists are in the order of their areas. The world was complete without the new ones at
  /// that tick.
  void follow(std::span<const RegionIndex> added, std::span<const RegionIndex> retired,
              std::uint64_t previous_tick);
  /// The same for the regions of large areas. Different lists may do this side by side.
  void follow(std::span<const LargeAreas::Change> changes, std::uint64_t previous_tick);

  [[nodiscard]] bool has_work() const {
    return !subscription_ || !pending_.empty() || has_retired_ || !changed_large_.empty();
  }
  /// Lists regions until it has spent this much, and returns how much. A stream that is there
  /// already costs 1.
  std::size_t work(std::size_t most);

  /// Null until it has been complete once.
  [[nodiscard]] const std::shared_ptr<const Subscription>& subscription() const {
    return subscription_;
  }
  /// Those of the subscription.
  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }
  // As in SubscriptionUpdate.
  [[nodiscard]] const std::optional<std::uint64_t>& complete_at() const { return complete_at_; }
  [[nodiscard]] bool withholds_large() const { return withholds_large_; }

  std::size_t clients = 0;

 private:
  template <class Visit>
  void each_covered(std::span<const RegionIndex> regions, Visit visit) const;
  std::size_t list(RegionIndex index, bool is_news);
  std::size_t list_changed_large();
  void finish();

  Interest interest_;
  RegionGrid* regions_;
  Streams* streams_;
  std::shared_ptr<const Subscription> subscription_;
  std::vector<Entry> entries_;
  std::vector<Cell> to_divide_;
  // What is yet to be listed, and what waits for that. A region may be in these twice.
  std::vector<RegionIndex> pending_;
  std::vector<Entry> fresh_;
  /// The regions of large areas that other windows see now than before. They are listed in one go
  /// at the end, so that no number of them can keep the list from being finished.
  std::set<RegionIndex> changed_large_;
  bool has_retired_ = false;
  bool withholds_large_ = false;
  std::optional<std::uint64_t> complete_at_;
};

}  // namespace orrery::server
