// Which entities a scene writes out, what they are called, and which tables describe each. Naming a
// prefab as an entity's base brings in that prefab's tables and children, beneath its own.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scene/scene_file.hpp"

namespace orrery::server {

/// Its calls throw InputError, with the place in the file.
class Outline {
 public:
  /// Counted over a scene and its sub-scenes. A base and its children count at each use.
  static constexpr std::size_t max_tables = std::size_t{1} << 19;
  static constexpr std::size_t max_depth = 64;

  /// One table of components, and how to read the names in it.
  struct Layer {
    /// The scene that has the table.
    const Outline* scope;
    const toml::table* table;
    /// In this table, the prefab or entity that it was written for stands for node `self`.
    std::string_view own_name;
    std::size_t self;
  };

  struct Node {
    std::string_view name{};
    bool prefab = false;
    std::optional<std::size_t> parent{};
    std::map<std::string_view, std::size_t> children{};
    /// The base's first. A sub-scene's entity has none.
    std::vector<Layer> layers{};
    /// It and all below it.
    std::size_t size = 1;
  };

  struct Target {
    const Outline* scope;
    std::size_t node;

    auto operator<=>(const Target&) const = default;
  };

  /// `tables` is the running count.
  Outline(const SceneFile& file, const Outline* outer, std::size_t& tables);

  [[nodiscard]] const Document& document() const { return file_->document(); }
  /// Prefabs, then entities, each followed by its children, and last one for each sub-scene.
  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }

  /// What a value such as "car/wheel" names, in this scene or else in those around it. `from` is
  /// the layer that has the value, if one of this scene's nodes has it.
  [[nodiscard]] Target find(const toml::node& value, std::string_view what,
                            const Layer* from) const;
  [[nodiscard]] Target find_prefab(const toml::node& value) const;

 private:
  struct Root {
    const toml::table* table = nullptr;
    bool prefab = false;
    std::size_t node = 0;
  };

  struct Found {
    const Outline* scope;
    const std::pair<const std::string_view, Root>* root;
  };

  void declare(const toml::key& name, Root root);
  void check_name(const toml::key& name) const;
  void expand(std::size_t node, const Layer& layer, std::size_t depth);
  void expand_base(std::size_t node, const Layer& layer, const toml::node& base, std::size_t depth);
  [[nodiscard]] Found find_root(std::string_view name, const toml::node& value, bool prefab) const;

  const SceneFile* file_;
  const Outline* outer_;
  std::size_t* tables_;
  std::map<std::string_view, Root> roots_;
  std::vector<Node> nodes_;
  /// The prefabs that are being expanded.
  std::vector<Layer> expanding_;
};

}  // namespace orrery::server
