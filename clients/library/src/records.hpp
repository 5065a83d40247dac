// The streams that a client holds, joined into one set of entities.
//
// A crossing is a removal from one stream and an entry in another, and the two may arrive in
// different snapshots. So while any stream is behind, a removed record leaves a stand-in: a copy
// that keeps the entity from vanishing, or a marker that keeps a stale record from reviving it.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <tuple>
#include <unordered_map>

#include <orrery/protocol/block_reader.hpp>
#include <orrery/protocol/messages.hpp>

#include "numbering.hpp"
#include "roster.hpp"

namespace orrery::client::detail {

/// It goes by the server's schema. That, the numbering and the budget must outlive it.
class Records final : private protocol::BlockObserver {
 public:
  /// Told of an id before anything about it changes, and whether that is its destruction.
  using Witness = std::function<void(std::uint64_t id, bool destroyed)>;

  Records(const protocol::Schema& schema, const Numbering& numbering,
          protocol::MemoryBudget& budget, Witness witness);

  /// Returns the streams that were found wrong. They are gone until their next keyframe.
  std::vector<std::uint64_t> apply(const protocol::Snapshot& snapshot,
                                   std::span<const protocol::Block> blocks,
                                   protocol::BlockReader& reader);

  /// The latest tick at which the stream's records are known to have been right.
  [[nodiscard]] std::uint64_t known_at(const Stream& stream) const;
  [[nodiscard]] bool awaits_keyframes() const { return !awaited_.empty(); }

  [[nodiscard]] Record find(std::uint64_t id, protocol::Part part) const;
  /// Visits the main record of each entity.
  void each(const std::function<void(Record)>& visit) const;
  [[nodiscard]] std::size_t size() const;

  [[nodiscard]] const Numbering& numbering() const { return *numbering_; }
  /// Keeps an entity's words of a component, in the numbering's order, until the next `apply`. Any
  /// thread that reads may call it.
  std::span<const protocol::Word> keep(std::uint64_t id, std::size_t component,
                                       std::vector<protocol::Word> words) const;

 private:
  /// Calls `apply(block, place)` for each, once the reader has unpacked it by that number.
  template <class Apply>
  void each_in_turn(std::span<const protocol::Block> blocks, protocol::BlockReader& reader,
                    Apply apply);
  void prefetch_records(const Stream& stream, const protocol::BlockReader::Comings& comings);
  bool apply_block(const protocol::Block& block, std::size_t place, protocol::BlockReader& reader);
  void note_timing(const protocol::Snapshot& snapshot);
  /// Null if there is no such stream.
  Stream* stream_for(const protocol::Block& block, std::size_t place);
  void replace(Stream& stream, protocol::StreamState state, std::uint64_t tick);
  /// Removes its records, as having left at that tick.
  void retire(const Stream& stream, std::uint64_t tick);
  void remove(Record record, std::uint64_t tick, bool destroyed);
  /// For an entity that was destroyed in a delta that the client was never sent.
  void bury(std::uint64_t id, std::uint64_t tick);
  /// Gives the id a vacant slot in the stand-in of this kind.
  std::pair<Stream*, protocol::Slot> add_stand_in(std::uint64_t id, std::uint64_t tick,
                                                  protocol::Part part, Stream::Kind kind,
                                                  std::uint64_t right_at);
  void note(std::uint64_t id, bool destroyed = false) const;
  Roster& roster_of(const Stream& stream) {
    return rosters_[static_cast<std::size_t>(stream.part)];
  }

  void removing(std::span<const protocol::Slot> slots, bool destroyed) override;
  void entered(std::span<const protocol::Slot> slots) override;
  void changing(std::span<const protocol::Slot> slots) override;

  const protocol::Schema* schema_;
  const Numbering* numbering_;
  protocol::MemoryBudget* budget_;
  Witness witness_;
  std::unordered_map<std::uint64_t, std::unique_ptr<Stream>> streams_;
  /// Ids and streams, by place. One snapshot's blocks mostly come in the order of the last one's.
  std::array<std::pair<std::uint64_t, Stream*>, 16> recent_{};
  /// By `tick`, part, kind and `right_at`.
  std::map<std::tuple<std::uint64_t, protocol::Part, Stream::Kind, std::uint64_t>, Stream>
      stand_ins_;
  std::array<Roster, protocol::part_count> rosters_;
  /// Every stream has reached this tick, or will have once the snapshot is applied.
  std::uint64_t horizon_ = 0;
  /// As of the last snapshot that is wholly applied: the horizon, and where each tier stands.
  std::uint64_t settled_horizon_ = 0;
  std::array<std::uint64_t, protocol::tier_count> tier_ticks_{};
  /// Streams that were found wrong. Deltas for them are skipped.
  std::set<std::uint64_t> awaited_;
  /// The stream that a block is being applied to.
  Stream* current_ = nullptr;
  mutable std::mutex kept_mutex_;
  mutable std::map<std::pair<std::uint64_t, std::size_t>, std::vector<protocol::Word>> kept_;
};

/// Gives the slot all of the record's components.
void copy_components(Record from, protocol::StreamState& to, protocol::Slot slot);

}  // namespace orrery::client::detail
