#include <algorithm>
#include <bit>
#include <utility>

#include <orrery/protocol/stream_writer.hpp>

#include "envelope.hpp"

namespace orrery::protocol {
namespace {

using Builder = flatbuffers::FlatBufferBuilder;

static_assert(std::endian::native == std::endian::little, "columns are written in native order");

template <class T>
flatbuffers::Offset<flatbuffers::Vector<T>> vector_or_absent(Builder& builder,
                                                             std::span<const T> items) {
  return items.empty() ? 0 : builder.CreateVector(items.data(), items.size());
}

// Builds a column whose values are in the vector that `add` sets, as the type `Wire`.
template <class Wire, class Bits = Wire, class Add>
flatbuffers::Offset<wire::Column> column_of(Builder& builder, std::size_t field,
                                            std::span<const Word> words, Add add) {
  Wire* values = nullptr;
  const auto vector = builder.CreateUninitializedVector(words.size(), &values);
  std::ranges::transform(words, values,
                         [](Word word) { return std::bit_cast<Wire>(static_cast<Bits>(word)); });
  wire::ColumnBuilder column(builder);
  (column.*add)(vector);
  column.add_field(static_cast<std::uint16_t>(field));
  return column.Finish();
}

flatbuffers::Offset<wire::Column> encode_column(Builder& builder, std::size_t field,
                                                const FieldSchema& schema,
                                                std::span<const Word> words) {
  using Column = wire::ColumnBuilder;
  if (schema.kind == ValueKind::float32 && schema.step == 0) {
    return column_of<float, std::uint32_t>(builder, field, words, &Column::add_f32);
  }
  if (schema.kind == ValueKind::float64 && schema.step == 0) {
    return column_of<double, Word>(builder, field, words, &Column::add_f64);
  }
  Word magnitude = 0;
  for (const Word word : words) {
    magnitude |= word < 0 ? ~word : word;
  }
  if (std::in_range<std::int8_t>(magnitude)) {
    return column_of<std::int8_t>(builder, field, words, &Column::add_i8);
  }
  if (std::in_range<std::int16_t>(magnitude)) {
    return column_of<std::int16_t>(builder, field, words, &Column::add_i16);
  }
  if (std::in_range<std::int32_t>(magnitude)) {
    return column_of<std::int32_t>(builder, field, words, &Column::add_i32);
  }
  return column_of<std::int64_t>(builder, field, words, &Column::add_i64);
}

}  // namespace

StreamWriter::StreamWriter(const Schema& schema, std::uint64_t stream)
    : stream_(stream), state_(schema) {
  pending_.components.resize(schema.size());
}

std::uint32_t StreamWriter::enter(std::uint64_t id) {
  changed_ = true;
  state_.append(id);
  return static_cast<std::uint32_t>(state_.size() - 1);
}

void StreamWriter::set(std::uint32_t row, std::size_t component, std::span<const Word> values) {
  const bool had = state_.has(row, component);
  const std::span<const Word> old = had ? state_.words(row, component) : std::span<const Word>{};
  ComponentChanges& changes = pending_.components[component];
  changes.fields.resize(values.size());
  bool differs = !had;
  for (std::size_t field = 0; field < values.size(); ++field) {
    if (values[field] != (had ? old[field] : 0)) {
      changes.fields[field] = 1;
      differs = true;
    }
  }
  if (differs) {
    changed_ = true;
    changes.rows.push_back(row);
    state_.set(row, component, values);
  }
}

void StreamWriter::erase(std::uint32_t row, std::size_t component) {
  if (state_.has(row, component)) {
    changed_ = true;
    pending_.components[component].lost.push_back(row);
    state_.erase(row, component);
  }
}

void StreamWriter::remove(std::uint32_t row, bool destroyed) {
  changed_ = true;
  pending_.removals.push_back({row, destroyed});
}

// Descending order means that the row which fills a hole is never one that is itself to be removed.
void StreamWriter::sort_removals() {
  std::ranges::sort(pending_.removals, std::greater{}, &Removal::row);
}

Frame StreamWriter::encode_changes(std::uint64_t tick) {
  sort_removals();
  return encode(pending_, tick);
}

std::span<const std::uint32_t> StreamWriter::commit(std::uint64_t tick) {
  sort_removals();
  refilled_.clear();
  const std::size_t remaining = state_.size() - pending_.removals.size();
  for (const Removal& removal : pending_.removals) {
    state_.remove(removal.row);
    if (removal.row < remaining) {
      refilled_.push_back(removal.row);
    }
  }
  for (ComponentChanges& changes : pending_.components) {
    changes.lost.clear();
    changes.rows.clear();
    changes.fields.clear();
  }
  pending_.removals.clear();
  pending_.first_entered = remaining;
  pending_.baseline = tick;
  changed_ = false;
  return refilled_;
}

Frame StreamWriter::encode_keyframe() const {
  Changes everything;
  for (std::size_t component = 0; component < state_.schema().size(); ++component) {
    ComponentChanges& changes = everything.components.emplace_back();
    changes.fields.resize(state_.schema()[component].fields.size());
    for (std::uint32_t row = 0; row < state_.size(); ++row) {
      if (!state_.has(row, component)) {
        continue;
      }
      changes.rows.push_back(row);
      const std::span<const Word> words = state_.words(row, component);
      for (std::size_t field = 0; field < words.size(); ++field) {
        if (words[field] != 0) {
          changes.fields[field] = 1;
        }
      }
    }
  }
  return encode(everything, pending_.baseline.value_or(0));
}

Frame StreamWriter::encode(const Changes& changes, std::uint64_t tick) const {
  Builder builder;
  std::vector<flatbuffers::Offset<wire::ComponentChanges>> components;
  std::vector<flatbuffers::Offset<wire::Column>> columns;
  std::vector<Word> words;
  for (std::size_t component = 0; component < changes.components.size(); ++component) {
    const ComponentChanges& own = changes.components[component];
    if (own.rows.empty() && own.lost.empty()) {
      continue;
    }
    columns.clear();
    words.resize(own.rows.size());
    for (std::size_t field = 0; field < own.fields.size(); ++field) {
      if (own.fields[field] != 0) {
        std::ranges::transform(own.rows, words.begin(), [&](std::uint32_t row) {
          return state_.words(row, component)[field];
        });
        columns.push_back(
            encode_column(builder, field, state_.schema()[component].fields[field], words));
      }
    }
    const auto lost = vector_or_absent<std::uint32_t>(builder, own.lost);
    const auto rows = vector_or_absent<std::uint32_t>(builder, own.rows);
    components.push_back(
        wire::CreateComponentChanges(builder, static_cast<std::uint16_t>(component), lost, rows,
                                     columns.empty() ? 0 : builder.CreateVector(columns)));
  }

  std::uint64_t checksum = state_.checksum();
  std::vector<std::uint32_t> removed_rows;
  std::vector<std::uint8_t> destroyed_flags;
  for (const Removal& removal : changes.removals) {
    checksum -= state_.row_checksum(removal.row);
    removed_rows.push_back(removal.row);
    destroyed_flags.push_back(removal.destroyed ? 1 : 0);
  }
  const auto entered = vector_or_absent(builder, state_.ids().subspan(changes.first_entered));
  const auto removed = vector_or_absent<std::uint32_t>(builder, removed_rows);
  const auto destroyed = vector_or_absent<std::uint8_t>(builder, destroyed_flags);
  return server_frame(
      builder,
      wire::CreateBlock(builder, stream_, tick, !changes.baseline, changes.baseline.value_or(0),
                        entered, components.empty() ? 0 : builder.CreateVector(components), removed,
                        destroyed, checksum));
}

}  // namespace orrery::protocol
