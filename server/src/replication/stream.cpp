#include "replication/stream.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include <orrery/protocol/error.hpp>

namespace orrery::server {
namespace {

constexpr Slot word_bits = 64;

// The slots that are in either set. The second may be the shorter.
void list_slots(std::span<const std::uint64_t> bits, std::span<const std::uint64_t> more,
                std::vector<Slot>& slots) {
  const auto word_at = [&](std::size_t index) {
    return bits[index] | (index < more.size() ? more[index] : 0);
  };
  std::size_t count = 0;
  for (std::size_t index = 0; index < bits.size(); ++index) {
    count += static_cast<std::size_t>(std::popcount(word_at(index)));
  }
  slots.resize(count);
  auto next = slots.begin();
  for (Slot index = 0; index < bits.size(); ++index) {
    for (std::uint64_t word = word_at(index); word != 0; word &= word - 1) {
      *next++ = (index * word_bits) + static_cast<Slot>(std::countr_zero(word));
    }
  }
}

// `encode` gives a frame, or none if there is nothing to say.
template <class Encode>
void post_block(EncodedStream& encoded, const protocol::BlockHeader& header,
                std::vector<PostedBlock>& posts, Encode encode) {
  if (encoded.too_large) {
    return;
  }
  try {
    if (std::optional<protocol::Frame> frame = encode()) {
      const auto shared = std::make_shared<const protocol::Frame>(std::move(*frame));
      posts.push_back({encoded.channel, {header.tick, header.baseline, shared, *shared}});
      encoded.tick = header.tick;
      encoded.keyframe_is_current = !header.baseline;
    }
  } catch (const protocol::ProtocolError&) {
    encoded.too_large = true;
    posts.push_back({encoded.channel, {}});
  }
}

}  // namespace

Stream::Marks& Stream::marks_of(std::uint32_t component) {
  const auto found = std::ranges::find(marks_, component, &Marks::component);
  Marks& marks = found != marks_.end() ? *found : marks_.emplace_back(Marks{component});
  marks.bits.resize((region_->members().size() + word_bits - 1) / word_bits);
  return marks;
}

void Stream::mark(std::span<const DirtySlot> dirty_slots) {
  marked_ = true;
  for (auto dirty = dirty_slots.begin(); dirty != dirty_slots.end();) {
    const std::uint16_t component = dirty->component;
    Marks& marks = marks_of(component);
    marks.any = true;
    std::uint64_t* bits = marks.bits.data();
    for (; dirty != dirty_slots.end() && dirty->component == component; ++dirty) {
      bits[dirty->slot / word_bits] |= std::uint64_t{1} << (dirty->slot % word_bits);
    }
  }
}

void Stream::prefetch_slots(std::span<const DirtySlot> dirty_slots) const {
  for (const Marks& marks : marks_) {
    protocol::prefetch_lines(std::span(marks.bits), 2);
  }
  protocol::prefetch_line(encoded_streams_.front().channel.get());
  // Past this many, the sampler has time to fetch them as it goes.
  for (const DirtySlot& dirty : dirty_slots.first(std::min<std::size_t>(dirty_slots.size(), 32))) {
    if (dirty.component == DirtySlot::everything) {
      state_.prefetch(dirty.slot);
      protocol::prefetch_line(&region_->members()[dirty.slot]);
    } else {
      state_.table(dirty.component).prefetch(dirty.slot);
    }
  }
}

void Stream::refresh(const DirtySlots& dirty_slots, Sampler& sampler) {
  auto& [restless, slots] = sampler.scratch();
  const Marks& everything = marks_of(DirtySlot::everything);
  sampler.writer().begin(state_);
  list_slots(everything.bits, {}, restless);
  sampler.sample_members(*region_, state_, restless);
  for (std::uint32_t component = 0; component < state_.schema().size(); ++component) {
    const auto own = std::ranges::find(marks_, component, &Marks::component);
    const bool touched = own != marks_.end() && own->any;
    if (state_.schema()[component].part != region_->key().part) {
      continue;
    }
    if (touched) {
      list_slots(everything.bits, own->bits, slots);
      dirty_slots.each(*region_, [&](auto some) { sampler.offer(*region_, component, some); });
      sampler.distrust(restless);
    }
    sampler.sample_component(*region_, state_, component, touched ? slots : restless);
  }
  for (Marks& marks : marks_) {
    if (std::exchange(marks.any, false)) {
      std::ranges::fill(marks.bits, 0);
    }
  }
}

void Stream::publish(std::uint64_t tick, bool due, const DirtySlots& dirty_slots, Sampler& sampler,
                     std::vector<PostedBlock>& posts) {
  if (is_open()) {
    dirty_slots.each(*region_, [this](auto some) { mark(some); });
  } else {
    if (std::ranges::none_of(encoded_streams_, &EncodedStream::keyframe_wanted)) {
      return;
    }
    for (Slot slot = 0; slot < region_->members().size(); ++slot) {
      mark(std::array{DirtySlot{slot}});
    }
    state_.reach(region_->members().size());
    due = true;
  }
  const protocol::Part part = region_->key().part;

  tick_ = due ? tick : tick_;
  if (due && std::exchange(marked_, false)) {
    refresh(dirty_slots, sampler);
    for (EncodedStream& encoded : encoded_streams_) {
      const protocol::BlockHeader header{encoded.id, part, tick, encoded.tick};
      if (encoded.tick) {
        post_block(encoded, header, posts,
                   [&] { return sampler.writer().encode_changes(header, encoded.format); });
      }
    }
  }
  for (EncodedStream& encoded : encoded_streams_) {
    if (std::exchange(encoded.keyframe_wanted, false) && !encoded.keyframe_is_current) {
      const protocol::BlockHeader header{encoded.id, part,
                                         encoded.tick.value_or(tick_.value_or(0))};
      post_block(encoded, header, posts,
                 [&] { return sampler.writer().encode_keyframe(state_, header, encoded.format); });
    }
  }
}

}  // namespace orrery::server
