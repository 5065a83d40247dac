// Regions are dealt into shards, and one thread works on a shard at a time. So a pass over the
// world, which meets the regions in no order, only has to sort what it finds into a few lists.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include <orrery/ecs/job_pool.hpp>

#include "replication/region.hpp"

namespace orrery::server {

inline constexpr std::size_t shard_count = 64;

constexpr std::size_t shard_of(RegionIndex region) { return region % shard_count; }

/// As JobPool::parallel_for, but it wakes no thread for the sake of a few `items` of work.
template <class Job>
void spread(JobPool& pool, std::size_t items, std::size_t jobs, const Job& job) {
  constexpr std::size_t worth_a_thread = 512;
  if (items >= worth_a_thread) {
    pool.parallel_for(jobs, job);
    return;
  }
  for (std::size_t index = 0; index < jobs; ++index) {
    job(index, 0U);
  }
}

/// A list for each lane of the job pool and each shard, so that no two threads add to one.
template <class T>
class ShardLists {
 public:
  explicit ShardLists(unsigned lanes) : lanes_(lanes) {}

  /// The caller fills it in. Copying in a whole one would have to wait for its parts to be stored.
  T& add(unsigned lane, RegionIndex region) {
    List& list = lanes_[lane].lists[shard_of(region)];
    if (list.next == list.end) [[unlikely]] {
      list.grow();
    }
    // The processor cannot follow this many lists by itself.
    protocol::prefetch_line(list.next + List::lead);
    return *list.next++;
  }

  [[nodiscard]] std::size_t size() const {
    std::size_t total = 0;
    for (const Lane& lane : lanes_) {
      for (const List& list : lane.lists) {
        total += list.items().size();
      }
    }
    return total;
  }

  // Any number of threads may call these for different shards.

  /// Calls `visit(span)` with all that the shard has.
  template <class Visit>
  void each(std::size_t shard, Visit visit) const {
    for (const Lane& lane : lanes_) {
      visit(lane.lists[shard].items());
    }
  }

  void clear(std::size_t shard) {
    for (Lane& lane : lanes_) {
      lane.lists[shard].next = lane.lists[shard].room.data();
    }
  }

 private:
  /// Appending to a vector would be a call, and would clear the item first.
  struct List {
    static constexpr std::size_t lead = 8;

    [[nodiscard]] std::span<const T> items() const { return {room.data(), next}; }

    [[gnu::noinline]] void grow() {
      const std::size_t size = items().size();
      room.resize((2 * size) + 2 + lead);
      next = room.data() + size;
      end = room.data() + room.size() - lead;
    }

    T* next = nullptr;
    T* end = nullptr;
    std::vector<T> room;
  };

  struct alignas(64) Lane {
    std::array<List, shard_count> lists;
  };

  std::vector<Lane> lanes_;
};

}  // namespace orrery::server
