// A watched region at one rate: its quantised state as clients last heard it. It is compared with
// the world once, and the differences are encoded once for each format that a client has chosen.
#pragma once

#include <list>
#include <memory>
#include <vector>

#include "replication/channel.hpp"
#include "replication/sampler.hpp"
#include "replication/touches.hpp"

namespace orrery::server {

class Stream;

/// A stream in one format.
struct Edition {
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
  [[nodiscard]] std::list<Edition>& editions() { return editions_; }

  // Two steps, some time apart, that fetch what `publish` will read.
  void prefetch_tables() const {
    state_.prefetch_tables();
    protocol::prefetch_lines(std::span(marks_), 3);
    protocol::prefetch_object(editions_.front());
  }
  void prefetch_slots(std::span<const Touch> touches) const;

  /// Call it for every snapshot, with that snapshot's touches. It catches up with the world if it
  /// is `due`, and encodes the keyframes that are wanted.
  void publish(std::uint64_t tick, bool due, const Touches& touches, Sampler& sampler,
               std::vector<Post>& posts);

 private:
  /// One bit per slot.
  struct Marks {
    std::uint32_t component;
    bool any = false;
    std::vector<std::uint64_t> bits{};
  };

  Marks& marks_of(std::uint32_t component);
  void mark(std::span<const Touch> touches);
  void refresh(const Touches& touches, Sampler& sampler);

  const Region* region_;
  protocol::StreamState state_;
  /// That of the state.
  std::optional<std::uint64_t> tick_;
  bool marked_ = false;
  /// The first is for Touch::everything.
  std::vector<Marks> marks_{{Touch::everything}};
  std::list<Edition> editions_;
};

}  // namespace orrery::server
