// The `transfer` functions are the format. To change one, raise `save_format`, and keep the old way
// for files that have the old number.
#include "persistence/checkpoint_file.hpp"

#include <zstd.h>

#include <orrery/ecs/error.hpp>

#include "persistence/archive.hpp"
#include "persistence/blocks.hpp"

// NOLINTBEGIN(misc-use-anonymous-namespace): Archive finds these in their arguments' namespaces.
namespace orrery {

static_assert(static_cast<int>(FieldKind::float32) == 9 && static_cast<int>(FieldKind::text) == 12,
              "checkpoints hold these numbers");

static void transfer(server::Archive& archive, WorldSettings& settings) {
  archive(settings.seed, settings.tick_rate);
}

}  // namespace orrery

namespace orrery::detail {

using server::Archive;

static void transfer(Archive& archive, SavedEnumerator& enumerator) {
  archive(enumerator.name, enumerator.value);
}

static void transfer(Archive& archive, SavedField& field) {
  archive(field.path, field.kind, field.size, field.enumerators);
}

static void transfer(Archive& archive, SavedType& type) {
  archive(type.name, type.shared, type.buffer, type.enableable, type.per_chunk, type.fields);
}

static void transfer(Archive& archive, SavedValues& values) {
  archive(values.type, values.count);
  archive.planes(values.bytes, values.count);
  archive(values.lengths, values.spans, values.off);
}

static void transfer(Archive& archive, SavedRun& run) { archive(run.rows, run.version); }

static void transfer(Archive& archive, SavedColumn& column) {
  archive(column.values, column.written);
}

static void transfer(Archive& archive, SavedTable& table) {
  archive.planes(table.entities);
  archive(table.columns);
}

static void transfer(Archive& archive, SavedShadow& shadow) {
  archive.planes(shadow.entities);
  archive(shadow.values);
}

static void transfer(Archive& archive, SavedSystem& system) {
  archive(system.name, system.created, system.running, system.last_version, system.shadows);
}

static void transfer(Archive& archive, SavedCommand& command) {
  archive(command.kind, command.entity, command.components, command.temporary, command.stand_in,
          command.element);
  if (archive.format() >= 2) {
    archive(command.delay);
  }
}

static void transfer(Archive& archive, SavedCommands& waiting) {
  archive(waiting.system, waiting.point, waiting.tick, waiting.commands);
}

static void transfer(Archive& archive, SavedDelayed& delayed) {
  archive(delayed.tick, delayed.commands);
}

static void transfer(Archive& archive, SavedResource& resource) {
  archive(resource.name, resource.version, resource.bytes);
}

static void transfer(Archive& archive, SavedWorld& world) {
  archive(world.tick, world.version, world.transforms_version, world.next_sweep, world.indices);
  archive.planes(world.free);
  archive(world.types, world.tables, world.systems, world.waiting);
  if (archive.format() >= 2) {
    archive(world.delayed, world.resources);
  }
}

}  // namespace orrery::detail

namespace orrery::server {

static void transfer(Archive& archive, SceneSource& scene) {
  archive(scene.name, scene.origin, scene.path, scene.text);
}

static void transfer(Archive& archive, CachedScene& cached) {
  archive(cached.outer, cached.name, cached.source);
}

static void transfer(Archive& archive, AssetHash& asset) { archive(asset.name, asset.sha256); }

static void transfer(Archive& archive, Setup& setup) {
  archive(setup.identity, setup.world, setup.overrides, setup.scene, setup.sub_scenes,
          setup.assets);
}

static void transfer(Archive& archive, SavedSwitch& saved) { archive(saved.name, saved.enabled); }

static void transfer(Archive& archive, SavedTicket& saved) {
  archive(saved.player, saved.ticket.current, saved.ticket.previous);
}

static void transfer(Archive& archive, Checkpoint& checkpoint) {
  archive(checkpoint.setup, checkpoint.switches, checkpoint.tickets, checkpoint.world);
}
// NOLINTEND(misc-use-anonymous-namespace)

namespace {

constexpr std::string_view checkpoint_kind = "Orrery checkpoint";
constexpr int compression_level = 1;

std::string compress(const std::string& plain) {
  std::string packed(ZSTD_compressBound(plain.size()), '\0');
  const std::size_t size =
      ZSTD_compress(packed.data(), packed.size(), plain.data(), plain.size(), compression_level);
  if (ZSTD_isError(size) != 0) {
    throw std::runtime_error(std::string("cannot compress: ") + ZSTD_getErrorName(size));
  }
  packed.resize(size);
  return packed;
}

std::string decompress(std::string_view packed) {
  const auto size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (size >= ZSTD_CONTENTSIZE_ERROR) {
    throw Damaged("it is not compressed as it should be");
  }
  std::string plain(size, '\0');
  if (ZSTD_decompress(plain.data(), plain.size(), packed.data(), packed.size()) != size) {
    throw Damaged("it cannot be decompressed");
  }
  return plain;
}

// They have a block of their own after the world's, which a reader that knows nothing of them
// passes over. It starts with this name.
constexpr std::string_view scene_entities_block = "scene entities";

std::string encode_scene_entities(const SceneEntities& made) {
  std::string body;
  Archive archive = Archive::writing(body);
  archive.write(std::string(scene_entities_block));
  for (const auto& [key, entities] : made) {
    archive.write(key, entities);
  }
  return compress(body);
}

void decode_further_block(std::string_view block, Checkpoint& checkpoint) {
  const std::string body = decompress(block);
  Archive archive = Archive::reading(body);
  std::string name;
  archive(name);
  while (name == scene_entities_block && !archive.at_end()) {
    std::uint64_t key = 0;
    std::vector<Entity> entities;
    archive(key, entities);
    checkpoint.setup.entities[key] = std::move(entities);
  }
}

}  // namespace

std::string encode_checkpoint(const Checkpoint& checkpoint) {
  std::string body;
  Archive::writing(body).write(checkpoint);
  body = compress(body);
  std::string file = make_first_block(checkpoint_kind);
  file += make_block(body, file.size());
  if (!checkpoint.setup.entities.empty()) {
    file += make_block(encode_scene_entities(checkpoint.setup.entities), file.size());
  }
  return file;
}

Checkpoint decode_checkpoint(std::string_view file) {
  FileBlocks blocks(file, checkpoint_kind);
  Checkpoint checkpoint;
  Archive::reading(decompress(blocks.expect_next()), blocks.format())(checkpoint);
  while (blocks.format() >= 2 && blocks.offset() != file.size()) {
    decode_further_block(blocks.expect_next(), checkpoint);
  }
  try {
    detail::validate(checkpoint.world);
  } catch (const Error& error) {
    throw Damaged(error.what());
  }
  return checkpoint;
}

}  // namespace orrery::server
