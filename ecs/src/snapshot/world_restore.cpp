// Fills a world from a SavedWorld, row by row, so that it does not matter how the rows were laid
// out when they were saved. Where the layout is the same, so is every version and chunk value.
#include <algorithm>

#include <orrery/ecs/detail/resources.hpp>
#include <orrery/ecs/detail/saved_world.hpp>
#include <orrery/ecs/error.hpp>
#include <orrery/ecs/transform.hpp>

#include "snapshot/saved_commands.hpp"
#include "snapshot/saved_rows.hpp"
#include "snapshot/world_image.hpp"
#include "storage/archetype_rows.hpp"

namespace orrery::detail {
namespace {

[[noreturn]] void refuse_saved(std::string_view component, const std::string& problem) {
  throw Error("the saved " + std::string(component) + " " + problem);
}

std::vector<ComponentId> find_saved_types(const Registry& registry, const SavedWorld& saved) {
  std::vector<ComponentId> ids;
  for (const SavedType& type : saved.types) {
    const auto found = std::ranges::find(registry.types(), type.name, &ComponentType::name);
    if (found == registry.types().end() || describe(**found).fields != type.fields) {
      refuse_saved(type.name, "is not a component of this world, with the same fields");
    }
    ids.push_back(registry.find(**found));
  }
  return ids;
}

template <class Visitor>
void each_row_with(const Storage& storage, ComponentId component, const Visitor& visit) {
  for (const auto& archetype : storage.archetypes()) {
    for (const auto& chunk : archetype->chunks()) {
      for (std::uint32_t row = 0; archetype->has(component) && row < chunk->count; ++row) {
        visit(chunk->entities[row], Location{chunk.get(), row});
      }
    }
  }
}

class WorldRestorer {
 public:
  WorldRestorer(World& world, const SavedWorld& saved)
      : storage_(&world.storage()),
        registry_(&storage_->registry()),
        saved_(&saved),
        ids_(find_saved_types(*registry_, saved)) {}

  void restore_storage() {
    WorldImage::empty(WorldImage::graph(*storage_));
    WorldImage::next_sweep(WorldImage::graph(*storage_)) = saved_->next_sweep;
    WorldImage::version(*storage_) = saved_->version;
    restore_free_list();
    for (const SavedTable& table : saved_->tables) {
      restore_table(table);
    }
    find_singletons();
    find_child_places();
    release_remains();
  }

  [[nodiscard]] ScheduleMemory memory() const {
    ScheduleMemory memory{
        .systems = {}, .deferred = {}, .transforms_version = saved_->transforms_version};
    for (const SavedSystem& saved : saved_->systems) {
      SystemMemory& system = memory.systems[saved.name];
      system = {saved.created, saved.running, saved.last_version, {}};
      for (const SavedShadow& shadow : saved.shadows) {
        system.shadows[ids_[shadow.values.type]] = restore_shadow(shadow);
      }
    }
    for (const SavedCommands& commands : saved_->waiting) {
      memory.deferred.push_back({commands.system, static_cast<Playback>(commands.point),
                                 commands.tick,
                                 restore_commands(*registry_, ids_, commands.commands), false});
    }
    for (const auto& [tick, commands] : saved_->delayed) {
      memory.delayed.emplace(tick, restore_commands(*registry_, ids_, commands));
    }
    return memory;
  }

 private:
  [[nodiscard]] const ComponentType& type_of(const SavedValues& values) const {
    return *registry_->types()[ids_[values.type]];
  }

  void restore_free_list() {
    EntityTable& entities = WorldImage::entities(*storage_);
    entities = {};
    WorldImage::records(entities).resize(saved_->indices, {.generation = temporary_generation});
    for (const Entity entity : saved_->free) {
      WorldImage::records(entities)[entity.index()].generation = entity.generation();
      WorldImage::free(entities).push_back(entity.index());
    }
  }

  void restore_table(const SavedTable& table) {
    for (const SavedColumn& column : table.columns) {
      require_room(column.values);
    }
    place_rows(table);
    for (const SavedColumn& column : table.columns) {
      fill_column(column.values);
      fill_versions(column);
    }
    for (const SavedColumn& column : table.columns) {
      if (type_of(column.values).per_chunk) {
        fill_chunk_values(column.values);
      }
    }
  }

  void require_room(const SavedValues& values) const {
    const ComponentType& type = type_of(values);
    if (!type.buffer && std::ranges::count(values.lengths, 1U) != std::ssize(values.lengths)) {
      refuse_saved(type.name, "has buffers, and is no longer a buffer");
    }
    if (!type.enableable && std::ranges::count(values.off, 0) != std::ssize(values.off)) {
      refuse_saved(type.name, "is switched off on some entities, and is no longer enableable");
    }
  }

  // A component that has become shared spreads a table over several archetypes.
  void place_rows(const SavedTable& table) {
    const auto is_shared = [&](const SavedColumn& own) { return type_of(own.values).shared; };
    const bool spreads = std::ranges::any_of(table.columns, [&](const SavedColumn& column) {
      return is_shared(column) && column.values.count != 1;
    });
    Archetype* archetype = spreads ? nullptr : &archetype_for(table, 0);
    EntityTable& entities = WorldImage::entities(*storage_);
    entities.require_room(table.entities.size());
    WorldImage::living(entities) += table.entities.size();
    places_.clear();
    for (const Entity entity : table.entities) {
      archetype = spreads ? &archetype_for(table, places_.size()) : archetype;
      WorldImage::records(entities)[entity.index()].generation = entity.generation();
      entities.place(entity, places_.emplace_back(archetype->push(entity, 0)));
    }
  }

  Archetype& archetype_for(const SavedTable& table, std::size_t row) {
    ArchetypeGraph& graph = WorldImage::graph(*storage_);
    std::vector<Column> columns;
    for (const auto& [values, written] : table.columns) {
      const ComponentType& type = type_of(values);
      std::vector<std::byte> value(type.size);
      if (type.shared) {
        const std::size_t width = saved_->types[values.type].width();
        const std::size_t index = std::min<std::size_t>(row, values.count - 1);
        unpack(*registry_, ids_[values.type],
               std::string_view(values.bytes).substr(index * width, width), value.data());
      }
      columns.push_back(WorldImage::column(graph, ids_[values.type], value.data()));
    }
    std::ranges::sort(columns, {}, &Column::component);
    if (const auto twice = std::ranges::adjacent_find(columns, {}, &Column::component);
        twice != columns.end()) {
      refuse_saved(twice->type->name, "would be on one entity twice");
    }
    return WorldImage::archetype(graph, columns);
  }

  void fill_column(const SavedValues& values) {
    const ComponentId component = ids_[values.type];
    const ComponentType& type = type_of(values);
    if (type.shared || type.per_chunk) {
      return;
    }
    SavedRows rows(*saved_, values);
    for (const Location where : places_) {
      const SavedRows::Row row = rows.next();
      if (type.buffer) {
        RawBuffer(where.find(component), type).resize(row.count);
      }
      unpack(*registry_, component, row.bytes, where.elements(component).bytes);
      if (!row.on) {
        where.chunk->set_on(where.chunk->archetype->column_of(component), where.row, false);
      }
    }
  }

  // Pushing a row has cleared the version of its block, which may hold another table's rows too.
  void fill_versions(const SavedColumn& column) {
    const ComponentId component = ids_[column.values.type];
    auto where = places_.begin();
    for (const SavedRun& run : column.written) {
      for (const auto end = where + run.rows; where != end; ++where) {
        Versions& versions =
            where->chunk->versions(where->chunk->archetype->column_of(component), where->row);
        versions.job = versions.any = std::max(versions.job, run.version);
      }
    }
  }

  // A chunk that has other rows than any saved one counts as written, so its value is made again.
  void fill_chunk_values(const SavedValues& values) {
    const std::size_t width = saved_->types[values.type].width();
    const auto mark_written = [&](std::span<const Location> rows) {
      for (const std::uint64_t version = storage_->next_version(); const Location where : rows) {
        for (std::size_t column = 0; column < where.chunk->arrays.size(); ++column) {
          where.chunk->versions(column, where.row) = {version, version};
        }
      }
    };
    std::span<const Location> rest = places_;
    for (std::size_t index = 0; index < values.spans.size() && !rest.empty(); ++index) {
      const auto rows = rest.first(values.spans[index]);
      rest = rest.subspan(rows.size());
      if (rows.front().row == 0 && rows.front().chunk->count == rows.size()) {
        unpack(*registry_, ids_[values.type],
               std::string_view(values.bytes).substr(index * width, width),
               rows.front().find(ids_[values.type]));
      } else {
        mark_written(rows);
      }
    }
  }

  void find_singletons() {
    std::vector<Entity>& holders = WorldImage::holders(*storage_);
    holders.assign(registry_->types().size(), {});
    for (const ComponentType* type : registry_->types()) {
      if (!type->singleton) {
        continue;
      }
      const ComponentId component = registry_->find(*type);
      each_row_with(*storage_, component, [&](Entity entity, Location /*where*/) {
        if (std::exchange(holders[component], entity)) {
          refuse_saved(type->name, "is on several entities, and is now a singleton");
        }
      });
    }
  }

  void find_child_places() {
    std::vector<std::uint32_t>& places = WorldImage::child_places(*storage_);
    places.clear();
    each_row_with(*storage_, built_in::child, [&](Entity parent, Location where) {
      places.resize(saved_->indices);
      const Elements children = where.elements(built_in::child);
      for (std::uint32_t place = 0; place < children.count; ++place) {
        const auto child = load<Entity>(children.bytes + (place * sizeof(Child)));
        const std::byte* named = storage_->find(child, component_type<Parent>);
        if (named == nullptr || load<Entity>(named) != parent) {
          refuse_saved("Child", "does not agree with Parent");
        }
        places[child.index()] = place;
      }
    });
  }

  // A destroyed entity whose cleanup components no longer exist has nothing left to wait for.
  void release_remains() {
    std::vector<Entity> remains;
    each_row_with(*storage_, built_in::destroyed, [&](Entity entity, Location where) {
      if (!where.chunk->archetype->traits().cleanups) {
        remains.push_back(entity);
      }
    });
    for (const Entity entity : remains) {
      storage_->destroy(entity);
    }
  }

  [[nodiscard]] Shadow restore_shadow(const SavedShadow& saved) const {
    const ComponentType& type = type_of(saved.values);
    const std::size_t stride = saved_->types[saved.values.type].width() + (type.enableable ? 1 : 0);
    Shadow shadow{std::vector<std::uint32_t>(saved_->indices),
                  std::string(type.buffer ? 0 : saved_->indices * stride, '\0'),
                  std::vector<std::string>(type.buffer ? saved_->indices : 0)};
    SavedRows rows(*saved_, saved.values);
    for (const Entity entity : saved.entities) {
      const SavedRows::Row row = rows.next();
      std::string packed(row.bytes);
      if (type.enableable) {
        packed += row.on ? '\1' : '\0';
      }
      shadow.generations[entity.index()] = entity.generation();
      if (type.buffer) {
        shadow.buffers[entity.index()] = std::move(packed);
      } else {
        packed.copy(shadow.values.data() + (entity.index() * stride), stride);
      }
    }
    return shadow;
  }

  Storage* storage_;
  const Registry* registry_;
  const SavedWorld* saved_;
  /// By saved type.
  std::vector<ComponentId> ids_;
  /// Where the rows of the table at hand went.
  std::vector<Location> places_;
};

void restore_resources(Resources& resources, const SavedWorld& saved) {
  resources.reset();
  for (const auto& [name, version, bytes] : saved.resources) {
    const ResourceType* type = resources.find(name);
    if (type == nullptr) {
      refuse_saved("resource '" + name + "'", "is not one of this world's");
    }
    resources.load(*type, bytes, version);
  }
}

}  // namespace

void restore(World& world, const SavedWorld& saved) {
  world.storage().tidy();
  WorldRestorer restorer(world, saved);
  restorer.restore_storage();
  WorldImage::memory(world) = restorer.memory();
  WorldImage::time(world).tick = saved.tick;
  restore_resources(world.resources(), saved);
}

}  // namespace orrery::detail
