// A watched region at one rate: its quantised state as clients last heard it. It is compared with
// the world once, and the differences are encoded once for each format that a client has chosen.
#pragma once

#include <list>
#include <memory>
#include <vector>

#include "replication/channel.hpp"
#include "replication/dirty_slots.hpp"
#include "replication/sampler.hpp"

namespace orrery::server {

class Stream;

/// A stream in one format.
struct EncodedStream {
  std::uint64_t id = 0;
  Stream* stream = nullptr;
  protocol::BlockFormat format;
  std::shared_ptr<Channel> channel;
  /// How many subscriptions have it.
  std::size_t watchers = 0;
  /// The tick of its last block. None until its first keyframe, and so long it has no deltas.
  std::optional<std::uint64_t> tick{};
  bool keyframe_is_current = false;
  bool keyframe_wanted = false;
  /// One of its blocks did not fit a frame. It has no more, and its watchers are being sent away.
  bool too_large = false;
};

/// One thread uses it at a time. The region and the schema must outlive it.
class Stream {
 public:
  Stream(const Region& region, const protocol::Schema& schema) : region_(&region), state_(schema) {}

  [[nodiscard]] const Region& region() const { return *region_; }
  /// It is opened, by reading the whole region, for its first keyframe.
  [[nodiscard]] bool is_open() const { return tick_.has_value(); }
  [[nodiscard]] std::list<EncodedStream>& encoded_streams() { return encoded_streams_; }

  // Two steps, some time apart, that fetch what `publish` will read.
  void prefetch_tables() const {
    state_.prefetch_tables();
    protocol::prefetch_lines(std::span(marks_), 3);
    protocol::prefetch_object(encoded_streams_.front());
  }
  void prefetch_slots(std::span<const DirtySlot> dirty_slots) const;

  /// Call it for every snapshot, with that snapshot's dirty slots. It catches up with the world if
  /// it is `due`, and encodes the keyframes that are wanted.
  void publish(std::uint64_t tick, bool due, const DirtySlots& dirty_slots, Sampler& sampler,
               std::vector<PostedBlock>& posts);

 private:
  /// One bit per slot.
  struct Marks {
    std::uint32_t component;
    bool any = false;
    std::vector<std::uint64_t> bits{};
  };

  Marks& marks_of(std::uint32_t component);
  void mark(std::span<const DirtySlot> dirty_slots);
  void refresh(const DirtySlots& dirty_slots, Sampler& sampler);

  const Region* region_;
  protocol::StreamState state_;
  /// The tick that `state_` shows.
  std::optional<std::uint64_t> tick_;
  bool marked_ = false;
  /// The first is for DirtySlot::everything.
  std::vector<Marks> marks_{{DirtySlot::everything}};
  std::list<EncodedStream> encoded_streams_;
};

}  // namespace orrery::server
