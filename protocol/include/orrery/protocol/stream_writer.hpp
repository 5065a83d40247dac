// The server's side of a stream: it takes the current values, keeps those that differ, and encodes
// them as a block in the `plain` encoding.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <orrery/protocol/frame.hpp>
#include <orrery/protocol/stream_state.hpp>

namespace orrery::protocol {

/// Between two commits, a row's component may be given one new value or be erased, but not both.
class StreamWriter {
 public:
  StreamWriter(const Schema& schema, std::uint64_t stream);

  /// Returns the new row.
  std::uint32_t enter(std::uint64_t id);
  void set(std::uint32_t row, std::size_t component, std::span<const Word> values);
  void erase(std::uint32_t row, std::size_t component);
  /// The row stays in place until the commit.
  void remove(std::uint32_t row, bool destroyed);

  [[nodiscard]] bool changed() const { return changed_; }
  [[nodiscard]] const StreamState& state() const { return state_; }

  /// The block that takes a client from the last commit to the coming one.
  Frame encode_changes(std::uint64_t tick);
  /// Makes the changes final. Returns the rows into which another entity has moved.
  std::span<const std::uint32_t> commit(std::uint64_t tick);
  /// The block that gives a client the whole stream. Call it only between a commit and a change.
  [[nodiscard]] Frame encode_keyframe() const;

 private:
  struct ComponentChanges {
    std::vector<std::uint32_t> lost;
    std::vector<std::uint32_t> rows;
    /// By field: whether it differs in any of the rows.
    std::vector<std::uint8_t> fields;
  };

  struct Removal {
    std::uint32_t row;
    bool destroyed;
  };

  struct Changes {
    std::optional<std::uint64_t> baseline;
    std::size_t first_entered = 0;
    std::vector<ComponentChanges> components;
    std::vector<Removal> removals;
  };

  [[nodiscard]] Frame encode(const Changes& changes, std::uint64_t tick) const;
  void sort_removals();

  std::uint64_t stream_;
  StreamState state_;
  Changes pending_;
  bool changed_ = false;
  std::vector<std::uint32_t> refilled_;
};

}  // namespace orrery::protocol
