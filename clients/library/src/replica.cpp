#include <algorithm>
#include <utility>

#include <orrery/client/replica.hpp>
#include <orrery/protocol/dump.hpp>

namespace orrery::client {

std::optional<double> EntityView::number(std::optional<protocol::FieldIndex> field) const {
  if (!field || !has(field->component)) {
    return std::nullopt;
  }
  return protocol::to_number(words(field->component)[field->field],
                             stream_->schema()[field->component].fields[field->field]);
}

std::size_t Replica::size() const {
  std::size_t total = 0;
  for (const auto& [id, stream] : streams_) {
    total += stream.state.size();
  }
  return total;
}

void Replica::dump(const std::string& path) const {
  std::vector<EntityView> entities;
  each([&](EntityView entity) { entities.push_back(entity); });
  std::ranges::sort(entities, {}, &EntityView::id);

  protocol::DumpWriter writer(path, schema_);
  writer.tick(tick_);
  for (const EntityView& entity : entities) {
    writer.entity(entity.id());
    for (std::size_t component = 0; component < schema_.size(); ++component) {
      if (entity.has(component)) {
        writer.component(component, entity.words(component));
      }
    }
  }
  writer.close();
}

bool Replica::apply(const protocol::Snapshot& snapshot, std::span<const protocol::Block> blocks) {
  // The streams are put back only if all goes well, so a half-applied snapshot is never seen.
  auto streams = std::exchange(streams_, {});
  if (snapshot.reset) {
    streams.clear();
  }
  if (!std::ranges::all_of(
          blocks, [&](const protocol::Block& block) { return apply_block(block, streams); })) {
    return false;
  }
  streams_ = std::move(streams);
  tick_ = snapshot.tick;
  return true;
}

bool Replica::apply_block(const protocol::Block& block, Streams& streams) const {
  auto found = streams.find(block.stream());
  if (!block.baseline()) {
    found = streams.insert_or_assign(block.stream(), Stream{protocol::StreamState(schema_)}).first;
  } else if (found == streams.end() || found->second.tick != block.baseline()) {
    return false;
  }
  Stream& stream = found->second;
  block.apply_to(stream.state);
  stream.tick = block.tick();
  const bool intact = block.checksum().value_or(stream.state.checksum()) == stream.state.checksum();
  if (stream.state.size() == 0) {
    streams.erase(found);
  }
  return intact;
}

}  // namespace orrery::client
