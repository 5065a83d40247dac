// Bakes one entity from its tables. A later table overrides an earlier one field by field, and
// within a table, components override what its bakers gave.
#pragma once

#include <map>
#include <vector>

#include "scene/blueprint.hpp"
#include "scene/component_reader.hpp"
#include "scene/entity_counter.hpp"
#include "scene/vocabulary.hpp"

namespace orrery::server {

class EntityBaker final : public Baker {
 public:
  /// Counted over a scene and its sub-scenes.
  static constexpr std::size_t max_bytes = std::size_t{256} << 20;

  /// `bytes` is the running count.
  EntityBaker(const Vocabulary& vocabulary, std::size_t& bytes)
      : vocabulary_(&vocabulary), bytes_(&bytes) {}

  /// Throws InputError.
  void read(const Document& document, const toml::table& table, const EntityFinder& find_entity);

  /// Null if the entity lacks the component so far.
  [[nodiscard]] Blueprint::Part* find(const ComponentType& type);
  /// Gives the entity the component's default if it lacks it.
  Blueprint::Part& part(const ComponentType& type);

  /// What its bakers said that it will spawn.
  [[nodiscard]] std::vector<SpawnCount> claims() const;
  std::vector<Blueprint::Part> take_parts() { return std::move(parts_); }

 private:
  struct Authored {
    std::vector<std::byte> bytes;
    std::vector<SpawnCount> claims{};
  };

  void will_spawn(Entity prefab, std::uint64_t copies) override;
  void put(const ComponentType& type, const void* value) override;

  void run_baker(const Vocabulary::Word& word, const toml::node& node,
                 const EntityFinder& find_entity);
  void read_disabled(const toml::node& node);
  void account(Blueprint::Part& part, std::size_t bytes, const toml::node& node);

  const Vocabulary* vocabulary_;
  std::size_t* bytes_;
  std::vector<Blueprint::Part> parts_;
  std::map<std::string_view, Authored> authored_;

  // What is being read.
  const Document* document_ = nullptr;
  const toml::node* baking_node_ = nullptr;
  Authored* baking_ = nullptr;
  /// The buffers that this run of a baker has begun anew.
  std::vector<const ComponentType*> begun_;
};

}  // namespace orrery::server
