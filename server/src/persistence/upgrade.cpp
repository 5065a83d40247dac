#include "persistence/upgrade.hpp"

#include <algorithm>

#include <orrery/ecs/error.hpp>

#include "persistence/field_match.hpp"

namespace orrery::server {
namespace {

using detail::Migration;
using detail::SavedType;
using detail::SavedValues;
using detail::SavedWorld;

constexpr std::uint32_t no_type = ~std::uint32_t{0};

/// Every place in a saved world that has one component.
struct Occurrences {
  std::vector<SavedValues*> all;
  /// An entity or a command has it. What a reactive system remembers is no loss.
  bool in_use = false;
};

std::vector<Occurrences> find_occurrences(SavedWorld& saved) {
  std::vector<Occurrences> by_type(saved.types.size());
  const auto note = [&](SavedValues& values, bool in_use) {
    by_type[values.type].all.push_back(&values);
    by_type[values.type].in_use |= in_use;
  };
  for (detail::SavedTable& table : saved.tables) {
    for (detail::SavedColumn& column : table.columns) {
      note(column.values, !table.entities.empty());
    }
  }
  for (detail::SavedSystem& system : saved.systems) {
    for (detail::SavedShadow& shadow : system.shadows) {
      note(shadow.values, false);
    }
  }
  each_command_list(saved, [&](std::vector<detail::SavedCommand>& commands) {
    for (detail::SavedCommand& command : commands) {
      for (SavedValues& values : command.components) {
        note(values, true);
      }
    }
  });
  return by_type;
}

void remove_typeless(SavedWorld& saved) {
  const auto is_typeless = [](const auto& holder) { return holder.values.type == no_type; };
  for (detail::SavedTable& table : saved.tables) {
    std::erase_if(table.columns, is_typeless);
  }
  for (detail::SavedSystem& system : saved.systems) {
    std::erase_if(system.shadows, is_typeless);
  }
  each_command_list(saved, [](std::vector<detail::SavedCommand>& commands) {
    std::vector<detail::SavedCommand> kept;
    for (detail::SavedCommand& command : commands) {
      const auto removed = std::erase_if(
          command.components, [](const SavedValues& values) { return values.type == no_type; });
      if (removed == 0 || command.kind == detail::SavedCommand::Kind::create) {
        kept.push_back(std::move(command));
      }
    }
    commands = std::move(kept);
  });
}

void run_migration(const Migration& migration, SavedValues& values) {
  const std::vector<detail::Leaf> old_leaves = detail::leaves_of(*migration.from);
  const std::vector<detail::Leaf> new_leaves = detail::leaves_of(*migration.to);
  std::vector<std::byte> old_value(migration.from->size + 1);
  std::vector<std::byte> new_value(migration.to->size + 1);
  std::string converted;
  for (std::size_t index = 0; index < values.count; ++index) {
    unpack_fields(old_leaves, values.bytes.data() + (values.bytes.size() / values.count * index),
                  old_value.data());
    migration.convert(old_value.data(), new_value.data());
    pack_fields(new_leaves, new_value.data(), converted);
  }
  values.bytes = std::move(converted);
}

/// One saved component, on its way from version to version.
class TypeUpgrade {
 public:
  TypeUpgrade(SavedType type, const Occurrences& occurrences, const detail::Registry& registry,
              Losses& losses)
      : type_(std::move(type)),
        occurrences_(&occurrences),
        registry_(&registry),
        losses_(occurrences.in_use ? &losses : &harmless_) {}

  /// Nothing if the component has no place in this program.
  std::optional<SavedType> run(std::span<const Migration* const> migrations) {
    std::vector<const Migration*> unused(migrations.begin(), migrations.end());
    while (const Migration* migration = choose(unused)) {
      std::erase(unused, migration);
      match(*migration->from);
      for (SavedValues* values : occurrences_->all) {
        run_migration(*migration, *values);
      }
      type_.name = migration->to->name;
      type_.fields = detail::describe(*migration->to).fields;
    }
    const ComponentType* current = find_current();
    if (const char* problem = problem_with(current)) {
      losses_->add(type_.name, problem);
      return std::nullopt;
    }
    match(*current);
    return type_;
  }

 private:
  [[nodiscard]] const ComponentType* find_current() const {
    const auto found = std::ranges::find(registry_->types(), type_.name, &ComponentType::name);
    return found != registry_->types().end() ? *found : nullptr;
  }

  // A migration's old struct may itself have grown since the save, by changes that needed none.
  [[nodiscard]] const Migration* choose(const std::vector<const Migration*>& migrations) const {
    const ComponentType* current = find_current();
    const bool needs_one = current == nullptr || !FieldMatch(type_, *current).lossless();
    const Migration* fitting = nullptr;
    for (const Migration* migration : migrations) {
      if (migration->from->name != type_.name) {
        continue;
      }
      if (detail::describe(*migration->from).fields == type_.fields) {
        return migration;
      }
      if (needs_one && fitting == nullptr && FieldMatch(type_, *migration->from).lossless()) {
        fitting = migration;
      }
    }
    return fitting;
  }

  [[nodiscard]] const char* problem_with(const ComponentType* current) const {
    if (current == nullptr) {
      return "is no longer a component";
    }
    if (current->per_chunk != type_.per_chunk) {
      return "has changed to or from a chunk component";
    }
    for (const SavedValues* values : occurrences_->all) {
      if (!current->buffer &&
          std::ranges::count(values->lengths, 1U) < std::ssize(values->lengths)) {
        return "is no longer a buffer";
      }
      if (!current->enableable && std::ranges::count(values->off, 1) != 0) {
        return "is switched off on some entities, and is no longer enableable";
      }
    }
    return nullptr;
  }

  void match(const ComponentType& to) {
    std::vector<detail::SavedField> fields = detail::describe(to).fields;
    if (fields == type_.fields) {
      return;
    }
    const FieldMatch match(type_, to);
    for (SavedValues* values : occurrences_->all) {
      match.convert(*values, *losses_);
    }
    type_.fields = std::move(fields);
  }

  SavedType type_;
  const Occurrences* occurrences_;
  const detail::Registry* registry_;
  Losses harmless_{{}};
  Losses* losses_;
};

void refuse_endless(const Migration& migration, const detail::Registry& registry) {
  const SavedType old = detail::describe(*migration.from);
  const auto current = std::ranges::find(registry.types(), old.name, &ComponentType::name);
  if (current != registry.types().end() && detail::describe(**current).fields == old.fields) {
    throw Error("a migration takes a " + old.name +
                " that has the fields of today's, so it would run at every start: rename the "
                "field whose meaning has changed");
  }
}

}  // namespace

bool upgrade(SavedWorld& saved, const detail::Registry& registry,
             std::span<const Migration* const> migrations, Losses& losses) {
  for (const Migration* migration : migrations) {
    refuse_endless(*migration, registry);
  }
  bool changed = false;
  std::vector<SavedType> kept;
  for (std::size_t index = 0; const Occurrences& occurrences : find_occurrences(saved)) {
    const SavedType& old = saved.types[index++];
    const std::optional<SavedType> now =
        TypeUpgrade(old, occurrences, registry, losses).run(migrations);
    for (SavedValues* values : occurrences.all) {
      values->type = now ? static_cast<std::uint32_t>(kept.size()) : no_type;
    }
    if (now) {
      kept.push_back(*now);
    }
    changed |= occurrences.in_use && std::ranges::none_of(registry.types(), [&](const auto* type) {
                 return type->name == old.name && detail::describe(*type) == old;
               });
  }
  saved.types = std::move(kept);
  remove_typeless(saved);
  return changed;
}

bool upgrade_resources(SavedWorld& saved, const detail::Resources& resources, Losses& losses) {
  bool changed = false;
  std::erase_if(saved.resources, [&](const detail::SavedResource& resource) {
    const detail::ResourceType* type = resources.find(resource.name);
    if (type == nullptr) {
      losses.add(resource.name, "is no longer a resource");
    }
    changed |= type == nullptr || type->version != resource.version;
    return type == nullptr;
  });
  const auto is_saved = [](const detail::Resources::Slot& slot) { return !slot.type->is_cache(); };
  return changed ||
         std::ranges::count_if(resources.slots(), is_saved) != std::ssize(saved.resources);
}

}  // namespace orrery::server
