#include <algorithm>
#include <bit>
#include <numeric>

#include <orrery/ecs/commands.hpp>
#include <orrery/ecs/detail/entity_table.hpp>
#include <orrery/ecs/detail/saved_world.hpp>
#include <orrery/ecs/detail/tick_count.hpp>
#include <orrery/ecs/error.hpp>

namespace orrery::detail {
namespace {

void expect_saved(bool condition, const char* what) {
  if (!condition) {
    throw Error(std::string("the saved world has bad ") + what);
  }
}

std::uint64_t sum_of(const std::vector<std::uint32_t>& numbers) {
  return std::accumulate(numbers.begin(), numbers.end(), std::uint64_t{0});
}

bool is_sound(const SavedField& field) {
  if (field.kind == FieldKind::text) {
    return field.size != 0 && field.size <= std::numeric_limits<std::uint32_t>::max();
  }
  return field.kind < FieldKind::text &&
         field.size == visit_kind(field.kind, [](auto zero) { return sizeof zero; });
}

void validate_bytes(const SavedWorld& saved, const SavedValues& values) {
  expect_saved(values.type < saved.types.size(), "types");
  const std::size_t width = saved.types[values.type].width();
  expect_saved(
      width == 0 ? values.bytes.empty() && values.count <= EntityTable::max_entities
                 : values.bytes.size() % width == 0 && values.bytes.size() / width == values.count,
      "values");
}

void validate_rows(const SavedWorld& saved, const SavedValues& values, std::size_t rows) {
  validate_bytes(saved, values);
  expect_saved(values.off.empty() || values.off.size() == rows, "switches");
  if (!values.spans.empty()) {
    expect_saved(values.lengths.empty() && values.spans.size() == values.count &&
                     sum_of(values.spans) == rows &&
                     (rows == 0 || std::ranges::count(values.spans, 0U) == 0),
                 "spans");
  } else if (!values.lengths.empty()) {
    expect_saved(values.lengths.size() == rows && sum_of(values.lengths) == values.count,
                 "lengths");
  } else {
    expect_saved(values.count == rows, "counts");
  }
}

/// Each index may be claimed once.
class IndexClaims {
 public:
  explicit IndexClaims(std::size_t indices) : taken_(indices) {}

  void claim(const std::vector<Entity>& entities) {
    for (const Entity entity : entities) {
      expect_saved(entity.index() < taken_.size() && !taken_[entity.index()] &&
                       entity.generation() != 0 && !is_temporary(entity),
                   "ids");
      taken_[entity.index()] = true;
    }
  }

 private:
  std::vector<bool> taken_;
};

void validate_table(const SavedWorld& saved, const SavedTable& table) {
  for (const SavedColumn& column : table.columns) {
    validate_rows(saved, column.values, table.entities.size());
    std::uint64_t rows = 0;
    for (const SavedRun& run : column.written) {
      rows += run.rows;
    }
    expect_saved(rows == table.entities.size(), "versions");
  }
}

void validate_command(const SavedWorld& saved, const SavedCommand& command) {
  using enum SavedCommand::Kind;
  const std::size_t needed = command.kind == instantiate || command.kind == destroy ? 0 : 1;
  expect_saved(
      command.kind <= fill_in && (command.kind == create || command.components.size() == needed),
      "commands");
  const auto delay = std::bit_cast<float>(command.delay);
  expect_saved(delay == 0 || (delay > 0 && delay <= max_wait_seconds && command.kind != fill_in),
               "delays");
  for (const SavedValues& values : command.components) {
    validate_bytes(saved, values);
  }
}

}  // namespace

std::size_t SavedType::width() const {
  std::size_t bytes = 0;
  for (const SavedField& field : fields) {
    bytes += field.size;
  }
  return bytes;
}

SavedType describe(const ComponentType& type) {
  SavedType saved{std::string(type.name), type.shared, type.buffer, type.enableable,
                  type.per_chunk};
  for (const Leaf& leaf : leaves_of(type)) {
    saved.fields.push_back({leaf.path, leaf.type->kind, leaf.type->size});
    for (const auto& [name, value] : leaf.type->enumerators) {
      saved.fields.back().enumerators.push_back({std::string(name), value});
    }
  }
  return saved;
}

void validate(const SavedWorld& saved) {
  for (const SavedType& type : saved.types) {
    expect_saved(std::ranges::all_of(type.fields, is_sound), "fields");
  }
  // Retired indices come on top of the living ones.
  expect_saved(saved.indices <= 2 * EntityTable::max_entities, "ids");
  IndexClaims claims(saved.indices);
  claims.claim(saved.free);
  for (const SavedTable& table : saved.tables) {
    claims.claim(table.entities);
    validate_table(saved, table);
  }
  for (const SavedSystem& system : saved.systems) {
    for (const SavedShadow& shadow : system.shadows) {
      IndexClaims(saved.indices).claim(shadow.entities);
      validate_rows(saved, shadow.values, shadow.entities.size());
    }
  }
  for (const SavedCommands& waiting : saved.waiting) {
    expect_saved(waiting.point <= static_cast<std::uint8_t>(Playback::begin_presentation),
                 "commands");
  }
  each_command_list(saved, [&](const std::vector<SavedCommand>& commands) {
    for (const SavedCommand& command : commands) {
      validate_command(saved, command);
    }
  });
}

}  // namespace orrery::detail
