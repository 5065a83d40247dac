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
    return is_buffer_ ? buffers_[slot] : std::span(rows_.data() + (slot * stride_), width_);
  }

  /// Empty unless it has trends. The slot must have the component.
  [[nodiscard]] std::span<const Word> trends(Slot slot) const {
    return {rows_.data() + (slot * stride_) + stride_ - (has_trends() ? width_ : 0),
            has_trends() ? width_ : 0};
  }

  void prefetch(Slot slot) const {
    if (slot >= presence_.size()) {
      return;
    }
    prefetch_line(&presence_[slot]);
    if (stride_ != 0) {
      prefetch_line(&rows_[slot * stride_]);
      prefetch_line(&rows_[(slot * stride_) + stride_ - 1]);
    }
  }

  /// Makes room for the slots below `end`.
  void reach(std::size_t end);
  void set(Slot slot, std::span<const Word> values, Presence presence);
  void set_trends(Slot slot, std::span<const Word> values);
  void erase(Slot slot) {
    if (presence(slot) != Presence::absent) {
      erase_present(slot);
    }
  }

  /// For the usual case of `set`, in a loop: the slot has the component, which is no buffer, and
  /// whose presence stays. It copies what it needs, which a write to a word would make the compiler
  /// read again. `Width` is the table's width, or 0 for any.
  template <std::size_t Width>
  class Editor {
   public:
    explicit Editor(ComponentTable& table)
        : table_(&table),
          presence_(table.presence_),
          rows_(table.rows_.data()),
          width_(table.width_),
          stride_(table.stride_),
          column_(table.column_) {}
    Editor(const Editor&) = delete;
    Editor& operator=(const Editor&) = delete;
    ~Editor() { table_->checksum_ += checksum_; }

    [[nodiscard]] std::size_t width() const { return Width != 0 ? Width : width_; }
    /// The slot must be within the table's reach, here and below.
    [[nodiscard]] bool is_enabled(Slot slot) const { return presence_[slot] == Presence::enabled; }
    [[nodiscard]] const Word* words(Slot slot) const { return rows_ + (slot * stride_); }

    /// `next(field, word, trend)` gives each new word.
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
    std::span<const Presence> presence_;
    Word* rows_;
    std::size_t width_;
    std::size_t stride_;
    std::uint32_t column_;
    std::uint64_t checksum_ = 0;
  };

 private:
  [[nodiscard]] std::uint64_t term(Slot slot) const;
  void erase_present(Slot slot);

  std::size_t width_;
  /// Words per slot: the values, and then any trends. It is 0 for a buffer.
  std::size_t stride_;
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
