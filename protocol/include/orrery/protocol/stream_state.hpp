// The replicated state of one stream: a dense list of entities, and their components as words.
// The server and its clients make the same changes to it in the same order, so they agree on row
// numbers, and on a checksum that is kept current at a cost that follows the changes.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <orrery/protocol/schema.hpp>
#include <orrery/protocol/word.hpp>

namespace orrery::protocol {

/// Rows and components must be in range. The schema must outlive it.
class StreamState {
 public:
  explicit StreamState(const Schema& schema);

  [[nodiscard]] const Schema& schema() const { return *schema_; }
  [[nodiscard]] std::span<const std::uint64_t> ids() const { return ids_; }
  [[nodiscard]] std::size_t size() const { return ids_.size(); }

  [[nodiscard]] bool has(std::size_t row, std::size_t component) const {
    const Table& table = tables_[component];
    return row < table.present.size() && table.present[row] != 0;
  }

  /// One word per field. The row must have the component.
  [[nodiscard]] std::span<const Word> words(std::size_t row, std::size_t component) const {
    const Table& table = tables_[component];
    return {table.words.data() + (row * table.width), table.width};
  }

  [[nodiscard]] std::uint64_t checksum() const { return checksum_; }
  /// The part of the checksum that this row contributes.
  [[nodiscard]] std::uint64_t row_checksum(std::size_t row) const;

  void append(std::uint64_t id);
  void set(std::size_t row, std::size_t component, std::span<const Word> values);
  void erase(std::size_t row, std::size_t component);
  /// The last row takes its place.
  void remove(std::size_t row);

 private:
  /// It reaches only as far as the last row that has had the component.
  struct Table {
    std::size_t width = 0;
    std::vector<std::uint8_t> present;
    std::vector<Word> words;
  };

  [[nodiscard]] std::uint64_t component_checksum(std::size_t row, std::size_t component) const;

  const Schema* schema_;
  std::vector<std::uint64_t> ids_;
  std::vector<Table> tables_;
  std::uint64_t checksum_ = 0;
};

}  // namespace orrery::protocol
