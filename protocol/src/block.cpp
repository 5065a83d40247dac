#include <algorithm>
#include <cstring>

#include <orrery/protocol/block.hpp>
#include <orrery/protocol/error.hpp>

#include "envelope.hpp"

namespace orrery::protocol {
namespace {

// The verifier does not check that 8-byte elements are aligned, so they are read by copying.
template <class T>
Word word_at(const std::uint8_t* values, std::size_t index) {
  T value{};
  std::memcpy(&value, values + (index * sizeof value), sizeof value);
  return static_cast<Word>(value);
}

struct ColumnReader {
  std::size_t field;
  const std::uint8_t* values;
  Word (*read)(const std::uint8_t* values, std::size_t index);
};

ColumnReader open_column(const wire::Column& column, std::size_t rows) {
  std::optional<ColumnReader> reader;
  const auto offer = [&](const auto* vector, auto read) {
    if (vector != nullptr && vector->size() == rows) {
      reader = {column.field(), vector->Data(), read};
    }
  };
  offer(column.i8(), word_at<std::int8_t>);
  offer(column.i16(), word_at<std::int16_t>);
  offer(column.i32(), word_at<std::int32_t>);
  offer(column.i64(), word_at<std::int64_t>);
  offer(column.f32(), word_at<std::uint32_t>);
  offer(column.f64(), word_at<std::int64_t>);
  if (!reader) {
    throw ProtocolError("a column does not have one value for each of its rows");
  }
  return *reader;
}

std::uint32_t checked_row(const StreamState& state, std::uint32_t row) {
  if (row >= state.size()) {
    throw ProtocolError("a block names row " + std::to_string(row) + " of a stream that has " +
                        std::to_string(state.size()));
  }
  return row;
}

void apply_changes(const wire::ComponentChanges& changes, StreamState& state) {
  const std::size_t component = changes.component();
  const std::size_t width = state.schema()[component].fields.size();
  for (std::uint32_t index = 0; index < size_of(changes.lost()); ++index) {
    state.erase(checked_row(state, changes.lost()->Get(index)), component);
  }

  const std::uint32_t rows = size_of(changes.rows());
  std::vector<ColumnReader> columns;
  columns.reserve(width);
  for (std::uint32_t index = 0; index < size_of(changes.columns()); ++index) {
    const wire::Column& column = *changes.columns()->Get(index);
    if (column.field() < width) {
      columns.push_back(open_column(column, rows));
    }
  }
  if (columns.size() > width) {
    throw ProtocolError("a block has more columns than its component has fields");
  }
  std::vector<Word> words(width);
  for (std::uint32_t index = 0; index < rows; ++index) {
    const std::uint32_t row = checked_row(state, changes.rows()->Get(index));
    if (state.has(row, component)) {
      std::ranges::copy(state.words(row, component), words.begin());
    } else {
      std::ranges::fill(words, 0);
    }
    for (const ColumnReader& column : columns) {
      words[column.field] = column.read(column.values, index);
    }
    state.set(row, component, words);
  }
}

}  // namespace

std::uint64_t Block::stream() const { return table_->stream(); }

std::uint64_t Block::tick() const { return table_->tick(); }

std::optional<std::uint64_t> Block::baseline() const {
  return table_->keyframe() ? std::nullopt : std::optional(table_->baseline());
}

std::optional<std::uint64_t> Block::checksum() const { return table_->checksum(); }

void Block::apply_to(StreamState& state) const {
  for (std::uint32_t index = 0; index < size_of(table_->entered()); ++index) {
    state.append(
        static_cast<std::uint64_t>(word_at<std::int64_t>(table_->entered()->Data(), index)));
  }
  for (std::uint32_t index = 0; index < size_of(table_->components()); ++index) {
    const wire::ComponentChanges& changes = *table_->components()->Get(index);
    if (changes.component() < state.schema().size()) {
      apply_changes(changes, state);
    }
  }
  for (std::uint32_t index = 0; index < size_of(table_->removed()); ++index) {
    state.remove(checked_row(state, table_->removed()->Get(index)));
  }
}

}  // namespace orrery::protocol
