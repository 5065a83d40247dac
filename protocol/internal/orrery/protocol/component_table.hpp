// One component's words for the slots of one stream, with the state of the `packed` encoding's
// predictor, and a share of the stream's checksum that is kept current as the words change.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <orrery/protocol/memory_budget.hpp>
#include <orrery/protocol/prefetch.hpp>
#include <orrery/protocol/schema.hpp>
#include <orrery/protocol/word.hpp>

namespace orrery::protocol {

using Slot = std::uint32_t;

/// The values are those of the checksum.
enum class Presence : std::uint8_t { absent, enabled, disabled };

/// The checksum that docs/protocol.md defines. It is linear in the words, so that a change costs
/// one multiplication for each.
namespace checksum {

inline constexpr std::uint64_t factor = 0x9e3779b97f4a7c15;

/// `column` is 0 for the id, and otherwise the component's position plus 1.
constexpr std::uint64_t weight(Slot slot, std::uint64_t column) {
  const std::uint64_t product = ((column << 32) + slot + 1) * factor;
  return (product ^ (product >> 32)) | 1;
}

}  // namespace checksum

/// Whether each word has a trend: how far it moved at the slot's last change.
bool has_trends(const ComponentSchema& component);

class alignas(64) ComponentTable {
 public:
  ComponentTable(const Schema& schema, std::size_t component, MemoryBudget* budget);

  /// The number of fields.
  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] bool is_buffer() const { return is_buffer_; }
  [[nodiscard]] bool has_trends() const { return stride_ > width_; }
  [[nodiscard]] std::uint64_t checksum() const { return checksum_; }

  [[nodiscard]] Presence presence(Slot slot) const {
    return slot < presence_.size() ? presence_[slot] : Presence::absent;
  }

  /// One per field, for each element if it is a buffer. The slot must have the component.
  [[nodiscard]] std::span<const Word> words(Slot slot) const {
    return is_buffer_ ? buffers_[slot] : std::span(row_of(slot), width_);
  }

  /// Empty unless it has trends. The slot must have the component.
  [[nodiscard]] std::span<const Word> trends(Slot slot) const {
    return {row_of(slot) + stride_ - (has_trends() ? width_ : 0), has_trends() ? width_ : 0};
  }

  void prefetch(Slot slot) const {
    if (slot >= presence_.size()) {
      return;
    }
    prefetch_line(&presence_[slot]);
    if (stride_ != 0) {
      prefetch_line(row_of(slot));
      prefetch_line(row_of(slot) + stride_ - 1);
    }
  }

  /// The slots must be ascending.
  void prefetch(std::span<const Slot> slots) const;

  /// Makes room for the slots below `end`.
  void reach(std::size_t end) {
    if (end > presence_.size()) {
      grow(end);
    }
  }
  void set(Slot slot, std::span<const Word> values, Presence presence);
  /// The slot must have the component, and keeps it.
  void set_presence(Slot slot, Presence presence);
  void set_trends(Slot slot, std::span<const Word> values);
  void erase(Slot slot) {
    if (presence(slot) != Presence::absent) {
      erase_present(slot);
    }
  }

  /// For `set` in a loop, if the component is no buffer. It copies what it needs, which a write to
  /// a word would make the compiler read again. `Width` is the table's width, or 0 for any.
  template <std::size_t Width>
  class Editor {
   public:
    explicit Editor(ComponentTable& table)
        : table_(&table),
          presence_(table.presence_.data()),
          rows_(table.rows_.data()),
          width_(table.width_),
          stride_(table.stride_),
          column_(table.column_) {}
    Editor(const Editor&) = delete;
    Editor& operator=(const Editor&) = delete;
    ~Editor() { table_->checksum_ += checksum_; }

    [[nodiscard]] std::size_t width() const { return Width != 0 ? Width : width_; }
    /// The slot must be within the table's reach, here and below.
    [[nodiscard]] Presence presence(Slot slot) const { return presence_[slot]; }
    [[nodiscard]] const Word* words(Slot slot) const { return rows_ + (slot * stride_); }

    /// For a slot that lacks the component. `word_of(field)` gives each word.
    template <class WordOf>
    void insert(Slot slot, Presence presence, WordOf word_of) {
      const bool trending = stride_ != width();
      Word* row = rows_ + (slot * stride_);
      auto folded = static_cast<std::uint64_t>(presence_[slot] = presence);
      for (std::size_t field = 0; field < width(); ++field) {
        const Word word = row[field] = word_of(field);
        folded = (folded * checksum::factor) + static_cast<std::uint64_t>(word);
        if (trending) {
          row[width() + field] = 0;
        }
      }
      checksum_ += checksum::weight(slot, column_) * folded;
    }

    /// For a slot that has it. `next(field, word, trend)` gives each new word.
    template <class Next>
    void advance(Slot slot, Next next) {
      const bool trending = stride_ != width();
      Word* row = rows_ + (slot * stride_);
      std::uint64_t folded = 0;
      for (std::size_t field = 0; field < width(); ++field) {
        const Word old = row[field];
        const Word word = row[field] = next(field, old, trending ? row[width() + field] : 0);
        const std::uint64_t step =
            static_cast<std::uint64_t>(word) - static_cast<std::uint64_t>(old);
        folded = (folded * checksum::factor) + step;
        if (trending) {
          row[width() + field] = static_cast<Word>(step);
        }
      }
      checksum_ += checksum::weight(slot, column_) * folded;
    }

   private:
    ComponentTable* table_;
    Presence* presence_;
    Word* rows_;
    std::size_t width_;
    std::size_t stride_;
    std::uint32_t column_;
    std::uint64_t checksum_ = 0;
  };

 private:
  [[nodiscard]] const Word* row_of(Slot slot) const {
    return rows_.data() + (std::size_t{slot} * stride_);
  }
  [[nodiscard]] std::uint64_t term(Slot slot) const;
  void grow(std::size_t end);
  void erase_present(Slot slot);

  // What is used all the time fits the first cache line.
  std::uint32_t width_;
  /// Words per slot: the values, and then any trends. It is 0 for a buffer.
  std::uint32_t stride_;
  std::uint32_t column_;
  bool is_buffer_;
  std::uint64_t checksum_ = 0;
  // These reach only as far as the last slot that has had the component.
  std::vector<Presence> presence_;
  std::vector<Word> rows_;
  std::vector<std::vector<Word>> buffers_;
  MemoryBudget::Share memory_;
};

}  // namespace orrery::protocol
