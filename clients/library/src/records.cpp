#include "records.hpp"

#include <algorithm>
#include <utility>

namespace orrery::client::detail {

using protocol::Slot;
using Kind = Stream::Kind;

Records::Records(const protocol::Schema& schema, const Numbering& numbering,
                 protocol::MemoryBudget& budget, Witness witness)
    : schema_(&schema), numbering_(&numbering), budget_(&budget), witness_(std::move(witness)) {}

std::span<const protocol::Word> Records::keep(std::uint64_t id, std::size_t component,
                                              std::vector<protocol::Word> words) const {
  const std::scoped_lock lock(kept_mutex_);
  return kept_.emplace(std::pair(id, component), std::move(words)).first->second;
}

// The way to a stream's rows is a chain of cache misses, and the processor has only so many under
// way. So each link is fetched some blocks ahead, in small bursts with other work between them.
template <class Apply>
void Records::each_in_turn(std::span<const protocol::Block> blocks, protocol::BlockReader& reader,
                           Apply apply) {
  std::size_t unpacked = 0;
  std::size_t unpack_from = 0;
  const auto unpack_for = [&](std::size_t place, std::size_t ahead) {
    for (; unpacked <= place + ahead && unpacked < blocks.size() && place >= unpack_from;
         ++unpacked) {
      unpack_from =
          reader.unpack(unpacked, blocks[unpacked], *schema_, *budget_) ? 0 : unpacked + 1;
    }
  };
  const auto with_stream = [&](std::size_t place, std::size_t end, auto visit) {
    if (const Stream* stream = place < end ? stream_for(blocks[place], place) : nullptr) {
      visit(*stream, place);
    }
  };
  const auto fetch_stream = [](const Stream& own, std::size_t) { protocol::prefetch_object(own); };
  const auto fetch_tables = [](const Stream& own, std::size_t) { own.state.prefetch_tables(); };
  const auto fetch_turnover = [&](const Stream& own, std::size_t place) {
    reader.prefetch_turnover(place, own.state);
  };
  const auto fetch_changes = [&](const Stream& own, std::size_t place) {
    reader.prefetch_changes(place, own.state);
    prefetch_records(own, reader.comings(place));
  };

  constexpr std::size_t lead = 4;
  for (std::size_t place = 0; place < lead; ++place) {
    with_stream(place, blocks.size(), fetch_stream);
  }
  unpack_for(0, 0);
  for (std::size_t place = 0; place + 1 < lead; ++place) {
    with_stream(place, blocks.size(), fetch_tables);
  }
  unpack_for(0, 1);
  with_stream(0, unpacked, fetch_turnover);
  with_stream(0, unpacked, fetch_changes);
  for (std::size_t place = 0; place < blocks.size(); ++place) {
    with_stream(place + lead, blocks.size(), fetch_stream);
    with_stream(place + lead - 1, blocks.size(), fetch_tables);
    with_stream(place + 1, unpacked, fetch_turnover);
    unpack_for(place, 2);
    with_stream(place + 1, unpacked, fetch_changes);
    apply(blocks[place], place);
  }
}

void Records::prefetch_records(const Stream& stream,
                               const protocol::BlockReader::Comings& comings) {
  const Roster& roster = roster_of(stream);
  for (const std::span<const std::uint64_t> ids : {comings.entering, comings.copies}) {
    std::ranges::for_each(ids, [&](std::uint64_t id) { roster.prefetch(id); });
  }
  for (const std::span<const Slot> slots : {comings.left, comings.destroyed}) {
    std::ranges::for_each(slots, [&](Slot slot) { roster.prefetch(stream.state.id(slot)); });
  }
}

std::vector<std::uint64_t> Records::apply(const protocol::Snapshot& snapshot,
                                          std::span<const protocol::Block> blocks,
                                          protocol::BlockReader& reader) {
  kept_.clear();
  horizon_ = snapshot.tick - snapshot.lag;
  const auto drop = [&](std::uint64_t id, std::uint64_t tick) {
    if (const auto found = streams_.find(id); found != streams_.end()) {
      found->second->right_at = known_at(*found->second);
      retire(*found->second, tick);
      streams_.erase(found);
      recent_ = {};
    }
  };
  for (const std::uint64_t id : snapshot.missed_deaths) {
    bury(id, snapshot.tick);
  }
  std::vector<std::uint64_t> failed;
  each_in_turn(blocks, reader, [&](const protocol::Block& block, std::size_t place) {
    if (!apply_block(block, place, reader)) {
      // What is wrong is not worth a stand-in.
      drop(block.header.stream, horizon_);
      budget_->require(awaited_.size() * sizeof(Stream));
      awaited_.insert(block.header.stream);
      failed.push_back(block.header.stream);
    }
  });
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
  note_timing(snapshot);
  return failed;
}

void Records::note_timing(const protocol::Snapshot& snapshot) {
  for (const auto& [id, tier] : snapshot.stream_tiers) {
    if (const auto found = streams_.find(id); found != streams_.end()) {
      found->second->right_at = known_at(*found->second);
      found->second->tier = tier;
    }
  }
  settled_horizon_ = horizon_;
  for (std::size_t tier = 0; tier < tier_ticks_.size(); ++tier) {
    tier_ticks_[tier] = snapshot.tick - snapshot.tier_lags[tier];
  }
}

std::uint64_t Records::known_at(const Stream& stream) const {
  if (stream.kind != Kind::live) {
    return stream.right_at;
  }
  return std::max({stream.tick, stream.right_at, settled_horizon_,
                   stream.tier < tier_ticks_.size() ? tier_ticks_[stream.tier] : 0});
}

Stream* Records::stream_for(const protocol::Block& block, std::size_t place) {
  auto& [id, stream] = recent_[place % recent_.size()];
  if (stream == nullptr || id != block.header.stream) {
    const auto found = streams_.find(id = block.header.stream);
    stream = found != streams_.end() ? found->second.get() : nullptr;
  }
  return stream;
}

bool Records::apply_block(const protocol::Block& block, std::size_t place,
                          protocol::BlockReader& reader) {
  const protocol::BlockHeader& header = block.header;
  if (header.baseline) {
    current_ = stream_for(block, place);
    if (current_ == nullptr || current_->tick != header.baseline) {
      return awaited_.contains(header.stream);
    }
    current_->right_at = known_at(*current_);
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
  stream.right_at = std::min(known_at(stream), tick);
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
    superseded |=
        other.kind == Kind::destroyed ||
        (other.kind == Kind::live ? other.tick >= stream.tick
                                  : other.tick >= tick && other.right_at >= stream.right_at);
    // A marker must outlast any copy.
    tick = destroyed && other.kind == Kind::departed ? std::max(tick, other.tick) : tick;
  });
  if (tick > horizon_ && (destroyed || !superseded)) {
    const auto [stand_in, slot] = add_stand_in(
        id, tick, stream.part, destroyed ? Kind::destroyed : Kind::departed, stream.right_at);
    if (!destroyed) {
      copy_components(record, stand_in->state, slot);
    }
  }
  roster.remove(id, record);
}

void Records::bury(std::uint64_t id, std::uint64_t tick) {
  const Record record = find(id, protocol::Part::main);
  if (record.stream == nullptr) {
    return;
  }
  bool buried = false;
  rosters_.front().each_other(
      id, record, [&](const Stream& other) { buried |= other.kind == Kind::destroyed; });
  if (!buried) {
    note(id, true);
    add_stand_in(id, tick, protocol::Part::main, Kind::destroyed, 0);
  }
}

std::pair<Stream*, Slot> Records::add_stand_in(std::uint64_t id, std::uint64_t tick,
                                               protocol::Part part, Kind kind,
                                               std::uint64_t right_at) {
  const std::tuple key(tick, part, kind, right_at);
  auto found = stand_ins_.find(key);
  if (found == stand_ins_.end()) {
    Stream copies{.state = protocol::StreamState(*schema_, budget_),
                  .part = part,
                  .tick = tick,
                  .kind = kind,
                  .right_at = right_at};
    found = stand_ins_.emplace(key, std::move(copies)).first;
  }
  Stream& stand_in = found->second;
  const auto slot = static_cast<Slot>(stand_in.state.size());
  stand_in.state.enter(slot, id);
  roster_of(stand_in).add(id, {&stand_in, slot});
  return {&stand_in, slot};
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
    if (const std::uint64_t id = current_->state.id(slot); id != 0) {
      note(id);
    }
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
