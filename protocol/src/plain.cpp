// The `plain` encoding: the tables of orrery.fbs, with each column in the narrowest type that fits.
#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "encodings.hpp"
#include "envelope.hpp"
#include "limit.hpp"

namespace orrery::protocol {
namespace {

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

flatbuffers::Offset<wire::ComponentChanges> encode_component(EncodingRoom& room,
                                                             const ComponentChanges& changes,
                                                             const StreamState& state) {
  const ComponentTable& table = state.table(changes.component);
  Builder& builder = room.builder;
  auto& columns = room.columns;
  std::vector<Word>& column = room.column;
  columns.clear();
  for (std::size_t field = 0; field < table.width(); ++field) {
    if (changes.differing[field] == 0) {
      continue;
    }
    column.clear();
    for (const Slot slot : changes.slots) {
      const std::span<const Word> words = table.words(slot);
      for (std::size_t index = field; index < words.size(); index += table.width()) {
        column.push_back(words[index]);
      }
    }
    columns.push_back(
        encode_column(builder, field, state.schema()[changes.component].fields[field], column));
  }
  const auto lost = vector_or_absent(builder, changes.lost);
  const auto slots = vector_or_absent(builder, changes.slots);
  const auto disabled = vector_or_absent(builder, changes.disabled);
  const auto lengths = vector_or_absent(builder, changes.lengths);
  return wire::CreateComponentChanges(builder, static_cast<std::uint16_t>(changes.component), lost,
                                      slots, disabled, lengths, vector_or_absent(builder, columns));
}

void read_slots(const flatbuffers::Vector<Slot>* vector, Slots& slots) {
  copy_out(vector, slots);
  if (std::ranges::adjacent_find(slots, std::greater_equal{}) != slots.end()) {
    throw ProtocolError("a block's slots are not in ascending order");
  }
  check_limit(slots.empty() ? 0 : slots.back() + std::size_t{1}, max_slots, "slots");
}

void read_column(const wire::Column& column, std::span<Word> words, std::size_t width) {
  bool found = false;
  const auto offer = [&]<class Bits>(const auto* vector, Bits bits) {
    if (found || vector == nullptr || vector->size() != words.size() / width) {
      return;
    }
    found = true;
    for (std::size_t index = 0; index < vector->size(); ++index) {
      std::memcpy(&bits, vector->Data() + (index * sizeof bits), sizeof bits);
      // NOLINTNEXTLINE(bugprone-signed-char-misuse): an i8 is a number, and its sign must extend.
      words[(index * width) + column.field()] = static_cast<Word>(bits);
    }
  };
  offer(column.i8(), std::int8_t{});
  offer(column.i16(), std::int16_t{});
  offer(column.i32(), std::int32_t{});
  offer(column.i64(), Word{});
  offer(column.f32(), std::uint32_t{});
  offer(column.f64(), Word{});
  if (!found) {
    throw ProtocolError("a column does not have one value for each of its slots");
  }
}

}  // namespace

Bytes encode_plain(const BlockContents& contents, EncodingRoom& room) {
  Builder& builder = room.builder;
  auto& components = room.components;
  builder.Clear();
  clear_all(components, room.frame);
  for (const ComponentChanges* changes : contents.components) {
    components.push_back(encode_component(room, *changes, *contents.state));
  }
  const auto left = vector_or_absent(builder, contents.turnover->left);
  const auto destroyed = vector_or_absent(builder, contents.turnover->destroyed);
  const auto entered = vector_or_absent(builder, contents.turnover->entered);
  const auto ids = vector_or_absent(builder, contents.turnover->ids);
  const BlockHeader& header = contents.header;
  append_server_frame(
      builder,
      wire::CreateBlock(builder, header.stream, static_cast<wire::Part>(header.part), header.tick,
                        !header.baseline, header.baseline.value_or(0), left, destroyed, entered,
                        ids, vector_or_absent(builder, components), contents.checksum),
      room.frame);
  return room.frame;
}

Block open_block(const wire::Block& table) {
  return {{table.stream(), checked_part(static_cast<std::uint64_t>(table.part())), table.tick(),
           table.keyframe() ? std::nullopt : std::optional(table.baseline())},
          table.checksum(),
          &table};
}

void PlainDecoder::read(Turnover& turnover) const {
  read_slots(table_->left(), turnover.left);
  read_slots(table_->destroyed(), turnover.destroyed);
  read_slots(table_->entered(), turnover.entered);
  copy_out(table_->ids(), turnover.ids);
  if (turnover.ids.size() != turnover.entered.size()) {
    throw ProtocolError("a block does not have one id for each slot that it fills");
  }
}

bool PlainDecoder::next(ComponentChanges& changes) {
  const wire::ComponentChanges* table = nullptr;
  while (table == nullptr || table->component() >= schema_->size()) {
    if (next_ == size_of(table_->components())) {
      return false;
    }
    table = table_->components()->Get(next_++);
  }
  changes.component = table->component();
  const ComponentSchema& schema = (*schema_)[changes.component];
  read_slots(table->lost(), changes.lost);
  read_slots(table->slots(), changes.slots);
  read_slots(table->disabled(), changes.disabled);
  copy_out(table->lengths(), changes.lengths);
  if (changes.lengths.size() != (schema.buffer ? changes.slots.size() : 0)) {
    throw ProtocolError("a block does not have one length for each of its buffers");
  }

  const std::size_t width = schema.fields.size();
  require_room(*budget_, changes.elements(schema), width);
  changes.words.assign(changes.elements(schema) * width, 0);
  changes.differing.assign(width, 0);
  changes.trends.clear();
  for (std::uint32_t index = 0; index < size_of(table->columns()); ++index) {
    const wire::Column& column = *table->columns()->Get(index);
    if (column.field() >= width) {
      continue;
    }
    if (std::exchange(changes.differing[column.field()], 1) != 0) {
      throw ProtocolError("a block has two columns for one field");
    }
    read_column(column, changes.words, width);
  }
  return true;
}

}  // namespace orrery::protocol
