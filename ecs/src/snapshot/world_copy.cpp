#include <algorithm>
#include <cstring>

#include <orrery/ecs/detail/resources.hpp>
#include <orrery/ecs/detail/world_copy.hpp>

#include "snapshot/saved_commands.hpp"
#include "snapshot/world_image.hpp"

namespace orrery::detail {
namespace {

/// Memory that is used again for each copy.
class CopyArena {
 public:
  template <class T>
  std::span<T> take(std::size_t count) {
    constexpr std::size_t unit = alignof(std::max_align_t);
    const std::size_t first = used_;
    used_ += ((count * sizeof(T)) + unit - 1) / unit * unit;
    std::byte* bytes = used_ <= block_.size()
                           ? block_.data() + first
                           : extra_.emplace_back(allocate_aligned(used_ - first, unit)).get();
    return {reinterpret_cast<T*>(bytes), count};
  }

  template <class T>
  std::span<T> copy(std::span<const T> values) {
    const std::span<T> arena = take<T>(values.size());
    std::ranges::copy(values, arena.begin());
    return arena;
  }

  void rewind() {
    extra_.clear();
    used_ = 0;
  }

  void fit() {
    const std::size_t used = used_;
    rewind();
    if (block_.size() < used + (used / 8) || block_.size() > 4 * used) {
      block_ = std::vector<std::byte>();
      block_.resize(used + (used / 4));
    }
  }

 private:
  std::vector<std::byte> block_;
  std::vector<AlignedBytes> extra_;
  std::size_t used_ = 0;
};

struct ColumnCopy {
  ComponentId component = no_component;
  std::span<std::byte> values{};
  std::span<std::uint32_t> lengths{};
  // Each chunk starts a new block and a new word.
  std::span<std::uint64_t> block_versions{};
  std::span<std::uint64_t> off_words{};
};

struct TableCopy {
  std::span<Entity> entities;
  std::span<std::uint32_t> chunk_rows;
  std::span<ColumnCopy> columns;
};

struct ShadowCopy {
  std::size_t system;
  ComponentId component;
  std::span<std::uint32_t> generations;
  std::span<char> values;
  std::vector<std::string> buffers;
};

/// One value for every `step` rows of each chunk.
template <class Read>
std::span<std::uint64_t> sample(CopyArena& arena, const Archetype& archetype, std::uint32_t step,
                                const Read& read) {
  const auto samples =
      arena.take<std::uint64_t>((archetype.size() / step) + archetype.chunks().size());
  auto next = samples.begin();
  for (const auto& chunk : archetype.chunks()) {
    for (std::uint32_t row = 0; row < chunk->count; row += step) {
      *next++ = read(*chunk, row);
    }
  }
  return samples;
}

void copy_buffers(CopyArena& arena, const Archetype& archetype, std::size_t index,
                  ColumnCopy& copy) {
  const Column& column = archetype.columns()[index];
  const auto each_buffer = [&](const auto& visit) {
    for (const auto& chunk : archetype.chunks()) {
      for (std::uint32_t row = 0; row < chunk->count; ++row) {
        visit(RawBuffer(chunk->arrays[index] + (row * column.stride), *column.type));
      }
    }
  };
  copy.lengths = arena.take<std::uint32_t>(archetype.size());
  std::size_t elements = 0;
  auto length = copy.lengths.begin();
  each_buffer([&](RawBuffer buffer) {
    *length++ = static_cast<std::uint32_t>(buffer.size());
    elements += buffer.size();
  });
  copy.values = arena.take<std::byte>(elements * column.type->size);
  std::byte* next = copy.values.data();
  each_buffer([&](RawBuffer buffer) {
    next = std::copy_n(buffer.data(), buffer.size() * column.type->size, next);
  });
}

ColumnCopy copy_column(CopyArena& arena, const Archetype& archetype, std::size_t index) {
  const Column& column = archetype.columns()[index];
  const ComponentType& type = *column.type;
  ColumnCopy copy{column.component};
  if (type.buffer) {
    copy_buffers(arena, archetype, index, copy);
  } else if (type.shared) {
    copy.values = arena.copy(std::span(column.constant, type.size));
  } else {
    copy.values = arena.take<std::byte>(
        type.size * (type.per_chunk ? archetype.chunks().size() : archetype.size()));
    std::byte* next = copy.values.data();
    for (const auto& chunk : archetype.chunks()) {
      next =
          std::copy_n(chunk->arrays[index], type.size * (type.per_chunk ? 1 : chunk->count), next);
    }
  }
  // The other version is only for caches, which start afresh in a restored world.
  copy.block_versions = sample(arena, archetype, block_rows, [&](Chunk& chunk, std::uint32_t row) {
    return chunk.versions(index, row).any;
  });
  if (type.enableable) {
    copy.off_words = sample(arena, archetype, word_rows, [&](Chunk& chunk, std::uint32_t row) {
      return chunk.off_word(index, row);
    });
  }
  return copy;
}

TableCopy copy_table(CopyArena& arena, const Archetype& archetype) {
  const TableCopy table{arena.take<Entity>(archetype.size()),
                        arena.take<std::uint32_t>(archetype.chunks().size()),
                        arena.take<ColumnCopy>(archetype.columns().size())};
  Entity* next = table.entities.data();
  for (std::size_t index = 0; const auto& chunk : archetype.chunks()) {
    next = std::copy_n(chunk->entities, chunk->count, next);
    table.chunk_rows[index++] = chunk->count;
  }
  for (std::size_t index = 0; index < table.columns.size(); ++index) {
    table.columns[index] = copy_column(arena, archetype, index);
  }
  return table;
}

std::vector<SavedRun> save_versions(const TableCopy& table, const ColumnCopy& column) {
  std::vector<SavedRun> runs;
  auto version = column.block_versions.begin();
  for (const std::uint32_t rows : table.chunk_rows) {
    for (std::uint32_t row = 0; row < rows; row += block_rows, ++version) {
      if (runs.empty() || runs.back().version != *version) {
        runs.push_back({0, *version});
      }
      runs.back().rows += std::min(block_rows, rows - row);
    }
  }
  return runs;
}

std::vector<std::uint8_t> save_switches(const TableCopy& table, const ColumnCopy& column) {
  std::vector<std::uint8_t> off;
  const std::uint64_t* words = column.off_words.data();
  for (const std::uint32_t rows : table.chunk_rows) {
    for (std::uint32_t row = 0; row < rows; ++row) {
      off.push_back(static_cast<std::uint8_t>(words[row / word_rows] >> (row % word_rows) & 1U));
    }
    words += (rows + word_rows - 1) / word_rows;
  }
  return off;
}

SavedColumn save_column(const Registry& registry, const TableCopy& table,
                        const ColumnCopy& column) {
  const ComponentType& type = *registry.types()[column.component];
  SavedValues values{column.component,
                     type.size != 0 ? column.values.size() / type.size : table.entities.size()};
  values.bytes.reserve(column.values.size());
  for (std::size_t offset = 0; offset < column.values.size(); offset += type.size) {
    registry.pack(column.component, &column.values[offset], values.bytes);
  }
  values.lengths.assign(column.lengths.begin(), column.lengths.end());
  if (type.shared) {
    values.spans = {static_cast<std::uint32_t>(table.entities.size())};
  } else if (type.per_chunk) {
    values.spans.assign(table.chunk_rows.begin(), table.chunk_rows.end());
  } else if (type.enableable) {
    values.off = save_switches(table, column);
  }
  return {std::move(values), save_versions(table, column)};
}

// A shadow holds what `pack_component` gives: the values, and then the switch if there is one.
SavedShadow save_shadow(const SavedType& type, const ShadowCopy& shadow) {
  const std::size_t width = type.width();
  const std::size_t stride = width + (type.enableable ? 1 : 0);
  SavedShadow saved{.values = {shadow.component}};
  for (std::uint32_t index = 0; index < shadow.generations.size(); ++index) {
    if (shadow.generations[index] == 0) {
      continue;
    }
    saved.entities.emplace_back(index, shadow.generations[index]);
    std::string_view packed =
        type.buffer ? shadow.buffers[index]
                    : std::string_view(shadow.values.data() + (index * stride), stride);
    if (type.enableable) {
      saved.values.off.push_back(packed.back() == '\0' ? 1 : 0);
      packed.remove_suffix(1);
    }
    if (type.buffer) {
      saved.values.lengths.push_back(static_cast<std::uint32_t>(packed.size() / width));
    }
    saved.values.count += type.buffer ? saved.values.lengths.back() : 1;
    saved.values.bytes += packed;
  }
  return saved;
}

}  // namespace

struct WorldCopy::State {
  CopyArena arena;
  Registry registry;
  /// What is small is put straight in here.
  SavedWorld saved;
  std::span<Entity> free;
  std::vector<TableCopy> tables;
  std::vector<ShadowCopy> shadows;
  std::vector<DeferredCommands> waiting;
  std::map<std::uint64_t, CommandBuffer> delayed;

  void take_storage(const Storage& storage) {
    if (!std::ranges::equal(registry.types(), storage.registry().types())) {
      registry = storage.registry();
    }
    saved.version = storage.version();
    saved.next_sweep = WorldImage::next_sweep(storage.graph());
    saved.indices = storage.entities().indices();
    const std::vector<std::uint32_t>& indices = WorldImage::free(storage.entities());
    free = arena.take<Entity>(indices.size());
    std::ranges::transform(indices, free.begin(),
                           [&](std::uint32_t index) { return storage.entities().at(index); });
    tables.clear();
    for (const auto& archetype : storage.archetypes()) {
      tables.push_back(copy_table(arena, *archetype));
    }
  }

  void take_memory(const ScheduleMemory& memory) {
    saved.transforms_version = memory.transforms_version;
    shadows.clear();
    for (const auto& [name, system] : memory.systems) {
      for (const auto& [component, shadow] : system.shadows) {
        shadows.push_back({saved.systems.size(), component,
                           arena.copy<std::uint32_t>(shadow.generations),
                           arena.copy<char>(shadow.values), shadow.buffers});
      }
      saved.systems.push_back({name, system.created, system.running, system.last_version});
    }
    waiting.clear();
    std::ranges::copy_if(memory.deferred, std::back_inserter(waiting),
                         [](const DeferredCommands& own) { return !own.buffer.empty(); });
    delayed = memory.delayed;
  }

  void take_resources(const Resources& resources) {
    for (const Resources::Slot& slot : resources.slots()) {
      if (!slot.type->is_cache()) {
        saved.resources.push_back(
            {std::string(slot.type->name), slot.type->version, Resources::save(slot)});
      }
    }
  }
};

WorldCopy::WorldCopy() : state_(std::make_unique<State>()) {}

WorldCopy::~WorldCopy() = default;

void WorldCopy::take(const World& world) {
  world.storage().safety().check_structure(nullptr);
  state_->arena.rewind();
  state_->saved = {.tick = world.time().tick};
  state_->take_storage(world.storage());
  state_->take_memory(WorldImage::memory(world));
  state_->take_resources(world.resources());
}

SavedWorld WorldCopy::save() {
  const Registry& registry = state_->registry;
  SavedWorld saved = std::move(state_->saved);
  saved.free.assign(state_->free.begin(), state_->free.end());
  for (const ComponentType* type : registry.types()) {
    saved.types.push_back(describe(*type));
  }
  for (const TableCopy& table : state_->tables) {
    saved.tables.push_back({{table.entities.begin(), table.entities.end()}});
    for (const ColumnCopy& column : table.columns) {
      saved.tables.back().columns.push_back(save_column(registry, table, column));
    }
  }
  for (const ShadowCopy& shadow : state_->shadows) {
    saved.systems[shadow.system].shadows.push_back(
        save_shadow(saved.types[shadow.component], shadow));
  }
  for (DeferredCommands& commands : state_->waiting) {
    saved.waiting.push_back({commands.system, static_cast<std::uint8_t>(commands.point),
                             commands.tick, save_commands(registry, commands.buffer)});
  }
  for (auto& [tick, buffer] : state_->delayed) {
    saved.delayed.push_back({tick, save_commands(registry, buffer)});
  }
  state_->arena.fit();
  return saved;
}

}  // namespace orrery::detail
