// What a block says, between the state and any encoding. Lists of slots are ascending.
#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

#include <orrery/protocol/stream_state.hpp>

namespace orrery::protocol {

using Slots = std::vector<Slot>;

struct Turnover {
  Slots left;
  Slots destroyed;
  Slots entered;
  /// One for each of `entered`.
  std::vector<std::uint64_t> ids;

  [[nodiscard]] bool empty() const { return left.empty() && destroyed.empty() && entered.empty(); }
};

/// Entities that enter as near copies of a neighbour. Only a compact block has them.
struct Copies {
  struct Source {
    Slot model;
    /// A bit for each of the model's fields that has a difference.
    std::uint32_t differing;
  };

  Slots slots;
  // One for each of `slots`.
  std::vector<std::uint64_t> ids;
  std::vector<Source> sources;
  /// Those of each copy in turn.
  std::vector<Word> differences;
};

struct ComponentChanges {
  std::size_t component = 0;
  Slots lost;
  Slots slots;
  Slots disabled;
  /// For a buffer, one for each of `slots`.
  std::vector<std::uint32_t> lengths;
  /// One per field for each element in turn. They are residuals, except when `plain` is read.
  std::vector<Word> words;
  /// By field: not 0 if `plain` has a column for it.
  std::vector<Word> differing;
  /// Laid out as `words` is. Only a packed keyframe has them.
  std::vector<Word> trends;

  [[nodiscard]] bool empty() const { return lost.empty() && slots.empty(); }

  [[nodiscard]] std::size_t elements(const ComponentSchema& schema) const {
    return schema.buffer ? std::reduce(lengths.begin(), lengths.end(), std::size_t{0})
                         : slots.size();
  }
};

template <class... Vectors>
std::size_t bytes_held(const Vectors&... vectors) {
  return ((vectors.capacity() * sizeof(typename Vectors::value_type)) + ...);
}

/// Keeps their memory.
template <class... Vectors>
void clear_all(Vectors&... vectors) {
  (vectors.clear(), ...);
}

}  // namespace orrery::protocol
