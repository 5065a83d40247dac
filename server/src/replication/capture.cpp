// Nothing here replays history. A logged change only names an entity to look at, and `sync` makes
// the copy agree with what that entity is now. So an entity that was born and died between two
// updates costs no bytes, and visiting one twice is harmless.
#include "replication/capture.hpp"

#include <algorithm>

#include <orrery/ecs/position.hpp>

namespace orrery::server {

using detail::Location;

Capture::Capture(World& world, JobPool& pool)
    : world_(&world),
      pool_(&pool),
      position_(world.storage().registry().id_of(component_type<Position>)),
      codec_(world.storage().registry(), ComponentCodec::Scope::replicated),
      tracker_(world.storage(), {}) {}

std::vector<SharedFrame> Capture::update(std::uint64_t tick, bool encode) {
  if (const auto changes = tracker_.advance()) {
    follow_changes(*changes);
    for (std::size_t component = 0; component < schema().size(); ++component) {
      follow_writes(component);
    }
  } else {
    rescan();
  }

  std::vector<Stream*> changed;
  for (auto& [cell, stream] : streams_) {
    if (stream.writer.changed()) {
      changed.push_back(&stream);
    }
  }
  std::vector<SharedFrame> deltas(encode ? changed.size() : 0);
  pool_->parallel_for(changed.size(), [&](std::size_t index, unsigned /*lane*/) {
    protocol::StreamWriter& writer = changed[index]->writer;
    if (encode) {
      deltas[index] = std::make_shared<protocol::Frame>(writer.encode_changes(tick));
    }
    for (const std::uint32_t row : writer.commit(tick)) {
      const auto entity_index = static_cast<std::uint32_t>(writer.state().ids()[row]);
      placements_[entity_index].row = row;
    }
    changed[index]->keyframe.reset();
  });
  for (const Stream* stream : changed) {
    if (stream->writer.state().size() == 0) {
      streams_.erase(streams_.find(stream->cell));
    }
  }
  return deltas;
}

std::vector<SharedFrame> Capture::keyframes() {
  std::vector<Stream*> streams;
  streams.reserve(streams_.size());
  for (auto& [cell, stream] : streams_) {
    streams.push_back(&stream);
  }
  std::vector<SharedFrame> blocks(streams.size());
  pool_->parallel_for(streams.size(), [&](std::size_t index, unsigned /*lane*/) {
    Stream& stream = *streams[index];
    if (!stream.keyframe) {
      stream.keyframe = std::make_shared<protocol::Frame>(stream.writer.encode_keyframe());
    }
    blocks[index] = stream.keyframe;
  });
  return blocks;
}

void Capture::follow_changes(std::span<const detail::Change> changes) {
  const detail::Storage& storage = world_->storage();
  Entity previous;
  for (const detail::Change& change : changes) {
    const bool visible = change.component == detail::no_component ||
                         change.component == detail::built_in::prefab ||
                         change.component == detail::built_in::disabled ||
                         storage.registry().types()[change.component]->replicated;
    if (visible && change.entity != previous) {
      sync(change.entity);
      previous = change.entity;
    }
  }
}

// The log has been followed by now, so each of these rows has its placement.
void Capture::follow_writes(std::size_t component) {
  const detail::ComponentId id = codec_.ids()[component];
  for (const detail::Rows& rows : tracker_.written_rows(id)) {
    for (Location where{rows.chunk, rows.begin}; where.row < rows.end; ++where.row) {
      const Entity entity = rows.chunk->entities[where.row];
      const Placement& placement = placements_[entity.index()];
      if (belongs(placement, where)) {
        placement.stream->writer.set(placement.row, component,
                                     codec_.words(component, where.find(id)));
      } else {
        sync(entity);
      }
    }
  }
}

void Capture::rescan() {
  for (std::uint32_t index = 0; index < placements_.size(); ++index) {
    if (placements_[index].stream != nullptr) {
      sync({index, placements_[index].generation});
    }
  }
  for (const detail::Rows& rows : tracker_.all_rows()) {
    for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
      sync(rows.chunk->entities[row]);
    }
  }
}

void Capture::sync(Entity entity) {
  if (entity.index() >= placements_.size()) {
    placements_.resize(entity.index() + std::size_t{1});
  }
  Placement& placement = placements_[entity.index()];
  const bool same_entity = placement.generation == entity.generation();
  const Location where = tracker_.selection().locate(entity);
  if (where.chunk == nullptr || !is_replicated(where)) {
    if (placement.stream != nullptr && same_entity) {
      withdraw(placement, !world_->alive(entity));
    }
    return;
  }

  if (placement.stream != nullptr && (!same_entity || !belongs(placement, where))) {
    withdraw(placement, !same_entity);
  }
  if (placement.stream == nullptr) {
    Stream& stream = stream_for(where);
    placement = {&stream, stream.writer.enter(entity.id()), entity.generation()};
  }
  protocol::StreamWriter& writer = placement.stream->writer;
  for (std::size_t component = 0; component < schema().size(); ++component) {
    if (const std::byte* value = where.find(codec_.ids()[component])) {
      writer.set(placement.row, component, codec_.words(component, value));
    } else {
      writer.erase(placement.row, component);
    }
  }
}

void Capture::withdraw(Placement& placement, bool destroyed) {
  placement.stream->writer.remove(placement.row, destroyed);
  placement = {};
}

bool Capture::is_replicated(Location where) const {
  return std::ranges::any_of(
      codec_.ids(), [&](detail::ComponentId id) { return where.chunk->archetype->has(id); });
}

bool Capture::belongs(const Placement& placement, Location where) const {
  const Vec3* position = position_at(where);
  const std::optional<Cell>& cell = placement.stream->cell;
  return cell ? position != nullptr && cell->keeps(*position) : position == nullptr;
}

const Vec3* Capture::position_at(Location where) const {
  return reinterpret_cast<const Position*>(where.find(position_));
}

Capture::Stream& Capture::stream_for(Location where) {
  std::optional<Cell> cell;
  if (const Vec3* position = position_at(where)) {
    cell = Cell::containing(*position);
  }
  auto found = streams_.find(cell);
  if (found == streams_.end()) {
    found = streams_.emplace(cell, Stream{cell, {schema(), next_stream_id_++}, {}}).first;
  }
  return found->second;
}

}  // namespace orrery::server
