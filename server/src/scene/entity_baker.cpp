#include "scene/entity_baker.hpp"

#include <algorithm>

#include <orrery/ecs/transform.hpp>
#include <orrery/ecs/world.hpp>

#include "base/input_error.hpp"
#include "base/spelling.hpp"

namespace orrery::server {

void EntityBaker::read(const Document& document, const toml::table& table,
                       const EntityFinder& find_entity) {
  document_ = &document;
  std::vector<std::pair<const Vocabulary::Word*, const toml::node*>> entries;
  for (const auto& [key, node] : in_file_order(table)) {
    const Vocabulary::Word* word = vocabulary_->find(key->str());
    if (word != nullptr && word->reserved) {
      document.fail(key->source(),
                    "a scene cannot write " + std::string(key->str()) + ": Orrery keeps it");
    }
    if (word != nullptr) {
      entries.emplace_back(word, node);
    } else if (*key != "prefab" && *key != "children" && *key != "disabled") {
      document.fail(key->source(), unknown_name("component", key->str(), vocabulary_->names()));
    }
  }
  for (const auto& [word, node] : entries) {
    if (word->baker != nullptr) {
      run_baker(*word, *node, find_entity);
    }
  }
  for (const auto& [word, node] : entries) {
    if (word->baker == nullptr) {
      Blueprint::Part& own = part(*word->type);
      read_component(document, *node, *word->type, {find_entity, &vocabulary_->assets()},
                     own.bytes);
      account(own, own.bytes.size(), *node);
    }
  }
  if (const toml::node* disabled = table.get("disabled")) {
    read_disabled(*disabled);
  }
}

void EntityBaker::run_baker(const Vocabulary::Word& word, const toml::node& node,
                            const EntityFinder& find_entity) {
  baking_ = &authored_.emplace(word.type->name, Authored{default_bytes(*word.type)}).first->second;
  baking_->claims.clear();
  baking_node_ = &node;
  begun_.clear();
  read_component(*document_, node, *word.type, {find_entity, &vocabulary_->assets()},
                 baking_->bytes);
  // A struct with no fields still has a byte.
  baking_->bytes.resize(std::max<std::size_t>(baking_->bytes.size(), 1));
  try {
    word.baker->bake(baking_->bytes.data(), *this);
  } catch (const InputError&) {
    throw;
  } catch (const std::runtime_error& error) {
    document_->fail(node.source(), std::string(word.type->name) + ": " + error.what());
  }
}

void EntityBaker::will_spawn(Entity prefab, std::uint64_t copies) {
  if (copies > World::max_entities) {
    throw Error("it would spawn " + std::to_string(copies) + " entities, and the limit is " +
                std::to_string(World::max_entities));
  }
  baking_->claims.push_back({prefab, copies, document_->place(baking_node_->source())});
}

void EntityBaker::put(const ComponentType& type, const void* value) {
  const Vocabulary::Word* word = vocabulary_->find(type.name);
  if (word == nullptr || word->type != &type || word->reserved) {
    throw Error("its baker gives " + std::string(type.name) +
                (word != nullptr && word->reserved
                     ? ", which Orrery keeps"
                     : ", which its module must list with module.components<>()"));
  }
  Blueprint::Part& own = part(type);
  if (!type.buffer || std::ranges::count(begun_, &type) == 0) {
    own.bytes.clear();
    begun_.push_back(&type);
  }
  const auto* first = static_cast<const std::byte*>(value);
  own.bytes.insert(own.bytes.end(), first, first + type.size);
  account(own, type.size, *baking_node_);
}

void EntityBaker::read_disabled(const toml::node& node) {
  std::vector<std::string_view> switchable;
  for (Blueprint::Part& own : parts_) {
    own.enabled = true;
    if (own.type->enableable) {
      switchable.push_back(own.type->name);
    }
  }
  for (const toml::node& item : document_->array(node, "disabled")) {
    const std::string name = document_->text(item, "a component's name");
    if (std::ranges::count(switchable, name) == 0) {
      document_->fail(item.source(),
                      unknown_name("enableable component of this entity", name, switchable));
    }
    find(*vocabulary_->find(name)->type)->enabled = false;
  }
}

void EntityBaker::account(Blueprint::Part& part, std::size_t bytes, const toml::node& node) {
  *bytes_ += bytes + (part.bytes.size() == bytes ? sizeof part : 0);
  if (*bytes_ > max_bytes) {
    document_->fail(node.source(), "the entities that a scene writes out may take at most " +
                                       std::to_string(max_bytes >> 20) + " MiB");
  }
  if (part.type->singleton || part.type == &component_type<Parent> ||
      part.type == &component_type<Rotation>) {
    part.place = document_->place(node.source());
  }
}

Blueprint::Part* EntityBaker::find(const ComponentType& type) {
  const auto found = std::ranges::find(parts_, &type, &Blueprint::Part::type);
  return found != parts_.end() ? &*found : nullptr;
}

Blueprint::Part& EntityBaker::part(const ComponentType& type) {
  if (find(type) == nullptr) {
    parts_.push_back({&type, default_bytes(type)});
  }
  return *find(type);
}

std::vector<SpawnCount> EntityBaker::claims() const {
  std::vector<SpawnCount> all;
  for (const auto& [name, authored] : authored_) {
    all.insert(all.end(), authored.claims.begin(), authored.claims.end());
  }
  return all;
}

}  // namespace orrery::server
