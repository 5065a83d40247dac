#include "records.hpp"

#include <algorithm>
#include <utility>

namespace orrery::client::detail {

using protocol::Slot;
using Kind = Stream::Kind;

Records::Records(const protocol::Schema& schema, protocol::MemoryBudget& budget, Witness witness)
    : schema_(&schema), budget_(&budget), witness_(std::move(witness)) {}

std::vector<std::uint64_t> Records::apply(const protocol::Snapshot& snapshot,
                                          std::span<const protocol::Block> blocks,
                                          protocol::BlockReader& reader) {
  horizon_ = snapshot.tick - snapshot.lag;
  const auto drop = [&](std::uint64_t id, std::uint64_t tick) {
    if (const auto found = streams_.find(id); found != streams_.end()) {
      retire(*found->second, tick);
      streams_.erase(found);
      recent_ = {};
    }
  };
  std::vector<std::uint64_t> failed;
  while (!blocks.empty()) {
    const std::size_t count = prepare(blocks, reader);
    for (std::size_t place = 0; const protocol::Block& block : blocks.first(count)) {
      if (!apply_block(block, place++, reader)) {
        // What is wrong is not worth a stand-in.
        drop(block.header.stream, horizon_);
        budget_->require(awaited_.size() * sizeof(Stream));
        awaited_.insert(block.header.stream);
        failed.push_back(block.header.stream);
      }
    }
    blocks = blocks.subspan(count);
  }
  for (const std::uint64_t id : snapshot.dropped) {
    drop(id, snapshot.tick);
    awaited_.erase(id);
  }
  while (!stand_ins_.empty() && stand_ins_.begin()->second.tick <= horizon_) {
    retire(stand_ins_.begin()->second, horizon_);
    stand_ins_.erase(stand_ins_.begin());
  }
  for (Roster& roster : rosters_) {
    roster.elect([this](std::uint64_t id) { note(id); });
  }
  return failed;
}

Stream* Records::stream_for(const protocol::Block& block, std::size_t place) {
  auto& [id, stream] = recent_[place];
  if (stream == nullptr || id != block.header.stream) {
    const auto found = streams_.find(id = block.header.stream);
    stream = found != streams_.end() ? found->second.get() : nullptr;
  }
  return stream;
}

// The way to a stream's rows is a chain of cache misses. Walking several side by side hides most.
std::size_t Records::prepare(std::span<const protocol::Block> blocks,
                             protocol::BlockReader& reader) {
  std::size_t count = std::min(blocks.size(), recent_.size());
  const auto each_stream = [&](auto visit) {
    for (std::size_t place = 0; place < count; ++place) {
      if (const Stream* stream = stream_for(blocks[place], place)) {
        visit(*stream, place);
      }
    }
  };
  each_stream([](const Stream& stream, std::size_t) { protocol::prefetch_object(stream); });
  each_stream([](const Stream& stream, std::size_t) { stream.state.prefetch_tables(); });
  count = reader.unpack(blocks, *schema_, *budget_);
  each_stream(
      [&](const Stream& stream, std::size_t place) { reader.prefetch(place, stream.state); });
  each_stream([&](const Stream& stream, std::size_t place) {
    const auto [left, destroyed, entering] = reader.comings(place);
    const Roster& roster = roster_of(stream);
    std::ranges::for_each(entering, [&](std::uint64_t id) { roster.prefetch(id); });
    for (const std::span<const Slot> slots : {left, destroyed}) {
      std::ranges::for_each(slots, [&](Slot slot) { roster.prefetch(stream.state.id(slot)); });
    }
  });
  return count;
}

bool Records::apply_block(const protocol::Block& block, std::size_t place,
                          protocol::BlockReader& reader) {
  const protocol::BlockHeader& header = block.header;
  if (header.baseline) {
    current_ = stream_for(block, place);
    if (current_ == nullptr || current_->tick != header.baseline) {
      return awaited_.contains(header.stream);
    }
    current_->tick = header.tick;
    reader.apply(place, current_->state, *this);
    return current_->state.checksum() == block.checksum;
  }

  protocol::StreamState state(*schema_, budget_);
  protocol::BlockObserver nobody;
  reader.apply(place, state, nobody);
  if (state.checksum() != block.checksum) {
    return false;
  }
  awaited_.erase(header.stream);
  if (!streams_.contains(header.stream)) {
    streams_[header.stream] = std::make_unique<Stream>(
        Stream{protocol::StreamState(*schema_, budget_), header.part, header.tick});
  }
  replace(*streams_[header.stream], std::move(state), header.tick);
  return true;
}

// Entities keep their slots, so a client that fell behind has most of a keyframe's records already.
// If it redid them all, being slow would make it slower still.
void Records::replace(Stream& stream, protocol::StreamState state, std::uint64_t tick) {
  std::vector<Slot> newcomers;
  for (Slot slot = 0; slot < std::max(state.ids().size(), stream.state.ids().size()); ++slot) {
    const std::uint64_t old = stream.state.id(slot);
    if (old != 0 && old == state.id(slot)) {
      note(old);
      continue;
    }
    if (old != 0) {
      remove({&stream, slot}, tick, false);
    }
    if (state.id(slot) != 0) {
      roster_of(stream).prefetch(state.id(slot));
      newcomers.push_back(slot);
    }
  }
  stream.state = std::move(state);
  stream.tick = tick;
  current_ = &stream;
  entered(newcomers);
}

void Records::retire(const Stream& stream, std::uint64_t tick) {
  for (Slot slot = 0; slot < stream.state.ids().size(); ++slot) {
    if (stream.state.id(slot) != 0) {
      remove({&stream, slot}, tick, false);
    }
  }
}

void Records::remove(Record record, std::uint64_t tick, bool destroyed) {
  const Stream& stream = *record.stream;
  const std::uint64_t id = stream.state.id(record.slot);
  Roster& roster = roster_of(stream);
  note(id, destroyed);
  bool superseded = false;
  roster.each_other(id, record, [&](const Stream& other) {
    superseded |= other.kind == Kind::destroyed ||
                  other.tick >= (other.kind == Kind::live ? stream.tick : tick);
    // A marker must outlast any copy.
    tick = destroyed && other.kind == Kind::departed ? std::max(tick, other.tick) : tick;
  });
  if (tick > horizon_ && (destroyed || !superseded)) {
    const Kind kind = destroyed ? Kind::destroyed : Kind::departed;
    auto found = stand_ins_.find({tick, stream.part, kind});
    if (found == stand_ins_.end()) {
      found =
          stand_ins_
              .emplace(std::tuple(tick, stream.part, kind),
                       Stream{protocol::StreamState(*schema_, budget_), stream.part, tick, kind})
              .first;
    }
    protocol::StreamState& state = found->second.state;
    const auto slot = static_cast<Slot>(state.size());
    state.enter(slot, id);
    if (!destroyed) {
      copy_components(record, state, slot);
    }
    roster.add(id, {&found->second, slot});
  }
  roster.remove(id, record);
}

void Records::note(std::uint64_t id, bool destroyed) const {
  if (witness_) {
    witness_(id, destroyed);
  }
}

void Records::removing(std::span<const Slot> slots, bool destroyed) {
  for (const Slot slot : slots) {
    remove({current_, slot}, current_->tick, destroyed);
  }
}

void Records::entered(std::span<const Slot> slots) {
  for (const Slot slot : slots) {
    note(current_->state.id(slot));
    roster_of(*current_).add(current_->state.id(slot), {current_, slot});
  }
}

void Records::changing(std::span<const Slot> slots) {
  for (const Slot slot : witness_ ? slots : std::span<const Slot>{}) {
    note(current_->state.id(slot));
  }
}

Record Records::find(std::uint64_t id, protocol::Part part) const {
  const Record record = rosters_[static_cast<std::size_t>(part)].find(id);
  return record.stream != nullptr && record.stream->kind != Kind::destroyed ? record : Record{};
}

void Records::each(const std::function<void(Record)>& visit) const {
  const auto visit_all = [&](const Stream& stream) {
    if (stream.part != protocol::Part::main || stream.kind == Kind::destroyed) {
      return;
    }
    for (Slot slot = 0; const std::uint64_t id : stream.state.ids()) {
      if (id != 0 && rosters_.front().speaks(id, {&stream, slot})) {
        visit({&stream, slot});
      }
      ++slot;
    }
  };
  for (const auto& [id, stream] : streams_) {
    visit_all(*stream);
  }
  for (const auto& [key, stream] : stand_ins_) {
    visit_all(stream);
  }
}

std::size_t Records::size() const {
  if (stand_ins_.empty()) {
    return rosters_.front().size();
  }
  std::size_t count = 0;
  each([&](Record /*record*/) { ++count; });
  return count;
}

void copy_components(Record from, protocol::StreamState& to, Slot slot) {
  for (std::size_t component = 0; component < to.schema().size(); ++component) {
    const protocol::ComponentTable& table = from.stream->state.table(component);
    if (table.presence(from.slot) != protocol::Presence::absent) {
      to.edit(component).set(slot, table.words(from.slot), table.presence(from.slot));
    }
  }
}

}  // namespace orrery::client::detail
