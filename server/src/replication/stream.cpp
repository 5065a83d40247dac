#include "replication/stream.hpp"

#include <algorithm>
#include <utility>

#include <orrery/protocol/error.hpp>

namespace orrery::server {
namespace {

// `encode` gives a frame, or none if there is nothing to say.
template <class Encode>
void post_block(EncodedStream& encoded, const protocol::BlockHeader& header,
                const Stream::Turn& turn, Encode encode) {
  std::optional<protocol::Bytes> frame = protocol::Bytes{};
  try {
    frame = encoded.too_large ? frame : encode();
  } catch (const protocol::ProtocolError&) {
    encoded.too_large = true;
  }
  if (!frame) {
    return;
  }
  const bool keyframe = !header.baseline;
  encoded.tick = header.tick;
  encoded.version += keyframe ? 0 : 1;
  const BlockLink link = turn.store.add(
      turn.lane, {encoded.channel, *frame, header.tick, encoded.version, encoded.last_delta,
                  keyframe, keyframe ? std::span<const Death>() : turn.sampler.deaths()});
  if (keyframe) {
    encoded.keyframe_serial = link.serial;
  } else {
    encoded.last_delta = link;
  }
}

}  // namespace

void Stream::prefetch_slots(const Region& region, DirtyList dirty_slots) const {
  // Past this many, they lie so close that the processor follows by itself.
  for (const DirtySlot* dirty : dirty_slots.first(std::min<std::size_t>(dirty_slots.size(), 64))) {
    if (dirty->component == DirtySlot::everything) {
      state_.prefetch(dirty->slot);
      protocol::prefetch_line(&region.members()[dirty->slot]);
    } else {
      state_.table(dirty->component).prefetch(dirty->slot);
    }
  }
}

void Stream::publish(const Turn& turn) {
  const bool keyframe_wanted =
      std::ranges::any_of(encoded_streams_, &EncodedStream::keyframe_wanted);
  start_or_stop_movers();
  if (!is_open()) {
    if (keyframe_wanted) {
      open(turn);
    }
  } else if (is_behind() || !turn.dirty_slots.empty()) {
    SlotMarks& marks = turn.due && !is_behind() ? turn.sampler.spare_marks() : marks_;
    marks.add(turn.dirty_slots, turn.region.members().size());
    if (turn.due) {
      turn.sampler.sample(turn.region, state_, marks, turn.dirty_slots);
      post_deltas(turn);
    }
  }
  if (keyframe_wanted) {
    post_keyframes(turn);
  }
  if (movers_ && turn.due) {
    post_movers(turn);
  }
}

void Stream::start_or_stop_movers() {
  const auto wants = [](const EncodedStream& encoded) { return encoded.mover_watchers != 0; };
  if (!is_open() || std::ranges::none_of(encoded_streams_, wants)) {
    movers_.reset();
  } else if (!movers_) {
    movers_ = std::make_unique<MoverEncoder>(state_);
  }
}

void Stream::post_movers(const Turn& turn) {
  std::optional<GroundPoint> middle;
  if (const Area& area = turn.region.key().area; !area.is_large && !area.is_nowhere()) {
    const auto [low, high] = area.cells();
    const double half = turn.grid.side() / 2;
    middle = GroundPoint::nearest_to((1.0 + low.x + high.x) * half, (1.0 + low.z + high.z) * half);
  }
  const std::shared_ptr<const EncodedMovers> movers = movers_->encode(state_, middle);
  for (const EncodedStream& encoded : encoded_streams_) {
    if (movers && encoded.mover_watchers != 0) {
      turn.movers.emplace_back(encoded.channel.stream, movers);
    }
  }
}

void Stream::open(const Turn& turn) {
  const std::size_t slots = turn.region.members().size();
  SlotMarks& marks = turn.sampler.spare_marks();
  const SlotMarks::Bits bits = marks.bits_of(DirtySlot::everything, slots);
  for (Slot slot = 0; slot < slots; ++slot) {
    SlotMarks::set(bits, slot);
  }
  state_.reach(slots);
  turn.sampler.sample(turn.region, state_, marks, {});
  opened_at_ = turn.tick;
}

void Stream::post_deltas(const Turn& turn) {
  for (EncodedStream& encoded : encoded_streams_) {
    if (encoded.tick) {
      const protocol::BlockHeader header{encoded.channel.stream, turn.region.key().part, turn.tick,
                                         encoded.tick};
      post_block(encoded, header, turn,
                 [&] { return turn.sampler.writer().encode_changes(header, encoded.format); });
    }
  }
}

void Stream::post_keyframes(const Turn& turn) {
  const std::uint64_t shown = std::max(opened_at_.value_or(0), turn.tier_tick);
  for (EncodedStream& encoded : encoded_streams_) {
    if (std::exchange(encoded.keyframe_wanted, false)) {
      const protocol::BlockHeader header{encoded.channel.stream, turn.region.key().part,
                                         encoded.tick.value_or(shown)};
      post_block(encoded, header, turn, [&] {
        return std::optional(turn.sampler.writer().encode_keyframe(state_, header, encoded.format));
      });
    }
  }
}

}  // namespace orrery::server
