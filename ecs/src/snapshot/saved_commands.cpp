#include "snapshot/saved_commands.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <deque>
#include <map>

#include <orrery/ecs/error.hpp>

#include "snapshot/saved_rows.hpp"
#include "snapshot/world_image.hpp"

namespace orrery::detail {
namespace {

using Operation = WorldImage::Operation;
using CommandHeader = WorldImage::Header;
using CommandKind = SavedCommand::Kind;

/// By SavedCommand::Kind.
constexpr std::array operations{Operation::create, Operation::instantiate, Operation::destroy,
                                Operation::add,    Operation::append,      Operation::set,
                                Operation::remove, Operation::enable,      Operation::disable,
                                Operation::fill_in};

template <class Rename>
void rename_references(const Registry& registry, ComponentId component, std::span<std::byte> values,
                       const Rename& rename) {
  const std::size_t size = registry.types()[component]->size;
  for (std::size_t first = 0; first < values.size(); first += size) {
    for (const std::size_t offset : registry.references(component)) {
      const Entity renamed = rename(load<Entity>(&values[first + offset]));
      std::memcpy(&values[first + offset], &renamed, sizeof renamed);
    }
  }
}

class CommandSaver {
 public:
  CommandSaver(const Registry& registry, KeyedRecords& records) : registry_(&registry) {
    for (const auto& record : records.sorted()) {
      const auto header = load<CommandHeader>(records.bytes(record));
      if (header.temporary && header.operation != Operation::fill_in) {
        numbers_.emplace(header.temporary, static_cast<std::uint32_t>(numbers_.size()));
      }
    }
  }

  SavedCommand save_command(std::byte* record) const {
    const auto header = load<CommandHeader>(record);
    std::byte* rest = record + sizeof header;
    SavedCommand command{static_cast<CommandKind>(std::ranges::find(operations, header.operation) -
                                                  operations.begin()),
                         renumber(header.entity)};
    command.delay = std::bit_cast<std::uint32_t>(header.delay);
    if (header.operation == Operation::create) {
      for (std::size_t index = 0; index < header.count; ++index) {
        const ComponentType& type = *load<ComponentValue>(rest).type;
        command.components.push_back(save_values(type, rest + sizeof(ComponentValue), 1));
        rest += sizeof(ComponentValue) + type.size;
      }
    } else if (header.operation == Operation::fill_in) {
      command.components.push_back(save_values(*header.type, nullptr, 0));
      command.temporary = renumber(header.temporary);
      command.stand_in = load<Entity>(rest);
      command.element = header.count / header.type->size;
    } else if (header.type != nullptr) {
      command.components.push_back(save_values(*header.type, rest, header.count));
    }
    return command;
  }

 private:
  // An id from another buffer gets a number that no creation has, so playback still refuses it.
  [[nodiscard]] Entity renumber(Entity entity) const {
    if (!is_temporary(entity)) {
      return entity;
    }
    const auto found = numbers_.find(entity);
    return {found != numbers_.end() ? found->second : ~0U, temporary_generation};
  }

  SavedValues save_values(const ComponentType& type, std::byte* values, std::size_t count) const {
    const ComponentId component = registry_->find(type);
    if (component == no_component) {
      throw Error("a waiting command has " + std::string(type.name) +
                  ", which the world does not know: list it with module.components");
    }
    rename_references(*registry_, component, {values, count * type.size},
                      [this](Entity entity) { return renumber(entity); });
    SavedValues saved{component, count};
    for (std::size_t index = 0; index < count; ++index) {
      registry_->pack(component, values + (index * type.size), saved.bytes);
    }
    return saved;
  }

  const Registry* registry_;
  std::map<Entity, std::uint32_t> numbers_;
};

// The component may be of another kind than it was when the command was recorded.
bool suits(CommandKind kind, const ComponentType& type, std::size_t count) {
  switch (kind) {
    case CommandKind::create:
    case CommandKind::set:
      return !type.buffer && count == 1;
    case CommandKind::add:
      return type.buffer || count == 1;
    case CommandKind::append:
      return type.buffer;
    case CommandKind::enable:
    case CommandKind::disable:
      return type.enableable;
    default:
      return true;
  }
}

class CommandRestorer {
 public:
  CommandRestorer(const Registry& registry, std::span<const ComponentId> ids, CommandBuffer& buffer)
      : registry_(&registry),
        ids_(ids),
        writer_(buffer.writer()),
        stamp_(WorldImage::stamp(buffer)) {}

  void record(const SavedCommand& command) const {
    std::deque<std::vector<std::byte>> memory;
    std::vector<ComponentValue> values;
    values.reserve(command.components.size());
    for (const SavedValues& saved : command.components) {
      values.push_back(unpacked(command.kind, saved, memory.emplace_back()));
    }
    const Operation operation = operations[static_cast<std::size_t>(command.kind)];
    const Entity entity = stamped(command.entity);
    const auto delay = std::bit_cast<float>(command.delay);
    if (operation == Operation::create || operation == Operation::instantiate) {
      WorldImage::record_creation(writer_.after(delay), operation, entity, values);
    } else if (operation == Operation::destroy) {
      writer_.after(delay).destroy(entity);
    } else if (operation == Operation::fill_in) {
      const ComponentType* type = values.front().type;
      if (type->size != 0) {
        append(
            {operation, 0, entity, stamped(command.temporary), type, command.element * type->size},
            std::as_bytes(std::span(&command.stand_in, 1)));
      }
    } else {
      append({operation, delay, entity, {}, values.front().type, values.front().count},
             memory.front());
    }
  }

 private:
  [[nodiscard]] Entity stamped(Entity entity) const {
    return is_temporary(entity) ? Entity(entity.index(), stamp_) : entity;
  }

  ComponentValue unpacked(CommandKind kind, const SavedValues& saved,
                          std::vector<std::byte>& bytes) const {
    const ComponentId component = ids_[saved.type];
    const ComponentType& type = *registry_->types()[component];
    if (!suits(kind, type, saved.count)) {
      throw Error("a saved command does not suit the kind of component that " +
                  std::string(type.name) + " now is");
    }
    bytes.resize(saved.count * type.size);
    unpack(*registry_, component, saved.bytes, bytes.data());
    rename_references(*registry_, component, bytes,
                      [this](Entity entity) { return stamped(entity); });
    return {&type, bytes.data(), saved.count};
  }

  void append(const CommandHeader& header, std::span<const std::byte> rest) const {
    std::ranges::copy(rest, WorldImage::record(writer_, header, rest.size()));
  }

  const Registry* registry_;
  std::span<const ComponentId> ids_;
  Commands writer_;
  std::uint32_t stamp_;
};

}  // namespace

std::vector<SavedCommand> save_commands(const Registry& registry, CommandBuffer& buffer) {
  KeyedRecords& records = WorldImage::records(buffer);
  const CommandSaver saver(registry, records);
  std::vector<SavedCommand> saved;
  for (const auto& record : records.sorted()) {
    saved.push_back(saver.save_command(records.bytes(record)));
  }
  return saved;
}

CommandBuffer restore_commands(const Registry& registry, std::span<const ComponentId> ids,
                               std::span<const SavedCommand> saved) {
  CommandBuffer buffer;
  const CommandRestorer restorer(registry, ids, buffer);
  for (const SavedCommand& command : saved) {
    restorer.record(command);
  }
  return buffer;
}

}  // namespace orrery::detail
