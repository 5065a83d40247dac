// The open and closed sets of a best-first search. It is reused, and a search costs only what it
// visits. Of nodes with one estimate the newest comes first, so no result depends on the heap.
#pragma once

#include <bit>
#include <functional>
#include <vector>

#include "ground/plane.hpp"

namespace orrery::navigation::detail {

class Frontier {
 public:
  struct Node {
    std::uint32_t key;
    /// The slot of the node that it was reached from.
    std::uint32_t parent;
    /// The estimate of the whole way through it. It is negative once it has been taken.
    float estimate;
    /// Of the way to it.
    float cost;
  };

  /// Keys are below `keys`.
  void reset(std::size_t keys) {
    slots_.resize(std::max(slots_.size(), keys));
    nodes_.clear();
    heap_.clear();
  }

  [[nodiscard]] bool is_closed(std::uint32_t key) const {
    const std::uint32_t slot = slots_[key];
    return slot < nodes_.size() && nodes_[slot].key == key && nodes_[slot].estimate < 0;
  }

  /// Gives its slot, or `none` if a way through it is known that is as good.
  std::uint32_t offer(const Node& node) {
    std::uint32_t& slot = slots_[node.key];
    if (slot >= nodes_.size() || nodes_[slot].key != node.key) {
      slot = static_cast<std::uint32_t>(nodes_.size());
      nodes_.push_back(node);
    } else if (node.estimate < nodes_[slot].estimate) {
      nodes_[slot] = node;
    } else {
      return none;
    }
    heap_.push_back(std::uint64_t{std::bit_cast<std::uint32_t>(node.estimate)} << 32 | ~slot);
    std::ranges::push_heap(heap_, std::greater());
    return slot;
  }

  /// Closes the best open node and gives its slot, or `none`.
  std::uint32_t take() {
    while (!heap_.empty()) {
      std::ranges::pop_heap(heap_, std::greater());
      const std::uint32_t slot = ~static_cast<std::uint32_t>(heap_.back());
      heap_.pop_back();
      if (nodes_[slot].estimate >= 0) {
        nodes_[slot].estimate = -1;
        return slot;
      }
    }
    return none;
  }

  const Node& operator[](std::uint32_t slot) const { return nodes_[slot]; }
  [[nodiscard]] std::size_t size() const { return nodes_.size(); }

 private:
  /// By key. An entry counts only if the node there has that key, so it is never cleared.
  std::vector<std::uint32_t> slots_;
  std::vector<Node> nodes_;
  std::vector<std::uint64_t> heap_;
};

}  // namespace orrery::navigation::detail
