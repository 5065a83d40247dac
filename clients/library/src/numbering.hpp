// A program numbers components and fields once, and its server may come back with other ones. So
// the schema that a program sees only ever grows, and this leads from its numbers to the server's.
#pragma once

#include <optional>
#include <vector>

#include <orrery/protocol/memory_budget.hpp>
#include <orrery/protocol/schema.hpp>

namespace orrery::client::detail {

class Numbering {
 public:
  /// The budget must outlive it.
  Numbering(protocol::Schema first, protocol::MemoryBudget& budget)
      : schema_(std::move(first)), share_(&budget) {}

  /// The first server's, followed by what each later one has added. It stays at one address, and
  /// what it has held stays in memory.
  [[nodiscard]] const protocol::Schema& schema() const { return schema_; }

  /// Throws ProtocolError, and changes nothing, if it would pass a limit.
  void adopt(const protocol::Schema& server);

  // The server's numbers, or nothing for what it no longer has.
  [[nodiscard]] std::optional<std::size_t> of_component(std::size_t component) const {
    return places_.empty() ? component : places_[component].component;
  }
  /// The server must have the component.
  [[nodiscard]] std::optional<std::size_t> of_field(protocol::FieldIndex field) const {
    return places_.empty() ? field.field : places_[field.component].fields[field.field];
  }

  /// Whether the server has the component's fields, in the same order, and no others.
  [[nodiscard]] bool same_fields(std::size_t component) const {
    return places_.empty() || places_[component].same_fields;
  }
  /// From the server's number.
  [[nodiscard]] std::size_t own_component(std::size_t server) const {
    return places_.empty() ? server : own_components_[server];
  }

 private:
  struct Place {
    std::optional<std::size_t> component{};
    std::vector<std::optional<std::size_t>> fields{};
    bool same_fields = true;
  };

  static Place merge(protocol::ComponentSchema& own, const protocol::ComponentSchema& server);

  protocol::Schema schema_;
  // Both are empty until the schema has changed.
  std::vector<Place> places_;
  std::vector<std::size_t> own_components_;
  std::vector<protocol::Schema> earlier_;
  protocol::MemoryBudget::Share share_;
};

}  // namespace orrery::client::detail
