// Converts the values of a journal's entries to this program's commands and inputs, matching
// structs and fields by name.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "persistence/losses.hpp"
#include "simulation/entry.hpp"

namespace orrery::server {

/// Throws Damaged unless it is a value of one of these structs.
void require_fit(const protocol::Value& value, std::span<const protocol::StructSchema> structs);

/// The schemas must outlive it.
class ValueMatch {
 public:
  ValueMatch(std::span<const protocol::StructSchema> from,
             std::span<const protocol::StructSchema> to);

  /// What has no place is taken out, and added to `losses`. Throws Damaged.
  void convert(Entry& entry, Losses& losses) const;

 private:
  struct StructMatch {
    std::optional<std::uint16_t> type;
    /// By saved field.
    std::vector<std::optional<std::size_t>> fields{};
  };

  [[nodiscard]] StructMatch match(const protocol::StructSchema& saved) const;
  bool convert(protocol::Value& value, Losses& losses) const;

  std::span<const protocol::StructSchema> from_;
  std::span<const protocol::StructSchema> to_;
  std::vector<StructMatch> matches_;
};

}  // namespace orrery::server
