#include "selection.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/format.h>

namespace orrery::viewer {
namespace {

using protocol::ValueKind;

std::string value_text(client::EntityView entity, protocol::FieldIndex index, std::size_t element,
                       const protocol::FieldSchema& field) {
  const protocol::Word word = entity.word(index, element).value_or(0);
  if (const std::string_view name = field.name_of(word); !name.empty()) {
    return std::string(name);
  }
  switch (field.kind) {
    case ValueKind::text:
      return '"' + entity.text(index, element).value_or("") + '"';
    case ValueKind::boolean:
      return word != 0 ? "true" : "false";
    case ValueKind::float32:
    case ValueKind::float64:
      return fmt::format("{:.7g}", protocol::to_number(word, field));
    case ValueKind::entity:
      return word != 0 ? std::to_string(static_cast<std::uint64_t>(word)) : "none";
    case ValueKind::unsigned_integer:
      return std::to_string(static_cast<std::uint64_t>(word));
    default:
      return std::to_string(word);
  }
}

void describe_component(client::EntityView entity, std::size_t component,
                        const protocol::ComponentSchema& schema, std::vector<std::string>& lines) {
  constexpr std::size_t most_elements = 100;
  const std::size_t elements = entity.elements(component);
  lines.push_back(schema.name + (schema.buffer ? fmt::format(" [{}]", elements) : "") +
                  (entity.enabled(component) ? "" : " (off)"));
  for (std::size_t element = 0; element < std::min(elements, most_elements); ++element) {
    const std::string prefix = schema.buffer ? fmt::format("[{}] ", element) : "";
    for (std::size_t field = 0; field < schema.fields.size();
         field = protocol::end_of_value(schema.fields, field)) {
      // The server may have come back without it.
      if (!entity.word(protocol::FieldIndex{component, field}, element)) {
        continue;
      }
      lines.push_back(
          fmt::format("  {:<10} {}", prefix + schema.fields[field].name,
                      value_text(entity, {component, field}, element, schema.fields[field])));
    }
  }
  if (elements > most_elements) {
    lines.push_back(fmt::format("  and {} more", elements - most_elements));
  }
}

}  // namespace

std::uint64_t nearest(std::span<const Mark> marks, GridSize grid, GridCell cell) {
  std::uint64_t best = 0;
  double least = std::numeric_limits<double>::infinity();
  for (int index = 0; const Mark& mark : marks) {
    const int rows_away = (index / grid.columns) - cell.row;
    const double distance =
        std::hypot((index % grid.columns) - cell.column, rows_away * Camera::row_height);
    if (mark.id != 0 && distance < least) {
      best = mark.id;
      least = distance;
    }
    ++index;
  }
  return best;
}

std::uint64_t neighbour(const client::Replica& replica, std::span<const Mark> marks,
                        std::uint64_t id, bool forwards) {
  std::uint64_t best = 0;
  // Differences wrap, which puts the first after the last, and `id` itself furthest of all.
  const auto steps_to = [&](std::uint64_t other) {
    return (forwards ? other - id : id - other) - 1;
  };
  const auto consider = [&](std::uint64_t other) {
    if (other != 0 && (best == 0 || steps_to(other) < steps_to(best))) {
      best = other;
    }
  };
  std::ranges::for_each(marks, consider, &Mark::id);
  const auto position = protocol::find_component(replica.schema(), "Position");
  replica.each([&](client::EntityView entity) {
    if (!position || !entity.has(*position)) {
      consider(entity.id());
    }
  });
  return best;
}

std::vector<std::string> describe(const client::Replica& replica, std::uint64_t id) {
  std::vector<std::string> lines{fmt::format("entity {}", id)};
  const std::optional<client::EntityView> entity = replica.find(id);
  if (!entity) {
    lines.emplace_back("  is gone, or out of view");
    return lines;
  }
  for (std::size_t component = 0; component < replica.schema().size(); ++component) {
    if (entity->has(component)) {
      describe_component(*entity, component, replica.schema()[component], lines);
    }
  }
  return lines;
}

}  // namespace orrery::viewer
