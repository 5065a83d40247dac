#include "scene/bake.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <xxhash.h>

#include <orrery/ecs/sub_scene.hpp>
#include <orrery/ecs/transform.hpp>
#include <orrery/ecs/world.hpp>

#include "base/input_error.hpp"
#include "scene/entity_baker.hpp"
#include "scene/layout_reader.hpp"
#include "scene/outline.hpp"

namespace orrery::server {
namespace {

constexpr std::array<std::string_view, 8> spawner_keys{"prefab",      "count", "parent", "centre",
                                                       "random_area", "grid",  "stack",  "circle"};

/// What a scene and its sub-scenes have in common.
struct Oven {
  const Vocabulary& vocabulary;
  std::vector<Blueprint> blueprints{};
  std::size_t tables = 0;
  std::size_t bytes = 0;
};

// Checkpoints hold these.
std::uint64_t key_of(std::string_view name, std::uint64_t above) {
  return XXH3_64bits_withSeed(name.data(), name.size(), above);
}

class SceneBaker {
 public:
  SceneBaker(Oven& oven, const SceneFile& file, const Outline* outer)
      : oven_(&oven), outline_(file, outer, oven.tables), number_(oven.blueprints.size()) {
    oven.blueprints.emplace_back();
    for (const Outline::Node& node : outline_.nodes()) {
      blueprint_.keys.push_back(key_of(node.name, node.parent ? blueprint_.keys[*node.parent] : 0));
    }
    const std::size_t written = outline_.nodes().size() - file.includes().size();
    for (std::size_t index = 0; index < written; ++index) {
      bake_entity(outline_.nodes()[index]);
    }
    for (const SceneFile::Include& include : file.includes()) {
      bake_sub_scene(include);
    }
    check_parents();
    EntityCounter heads(blueprint_, claims_, [this](Entity prefab) {
      const Outline::Target target = imports_.at(prefab.index() - outline_.nodes().size());
      return target.scope->nodes()[target.node].size;
    });
    for (std::size_t index = 0; index < written; ++index) {
      for (const SpawnCount& claim : claims_[index]) {
        const std::size_t spawned = heads.of(claim);
        count(outline_.nodes()[index].prefab ? 0 : spawned, true, claim.place, "what this spawns");
      }
    }
    if (const toml::node* section = document().root().get("spawners")) {
      for (const toml::node& node : document().array(*section, "spawners")) {
        bake_spawner(document().table(node, "a spawner"), heads);
      }
    }
    blueprint_.imports = imports_.size();
    oven.blueprints[number_] = std::move(blueprint_);
  }

 private:
  [[nodiscard]] const Document& document() const { return outline_.document(); }
  [[nodiscard]] bool is_own(Entity entity) const {
    return entity.index() < outline_.nodes().size();
  }

  [[nodiscard]] bool is_prefab(Entity entity) const {
    const Outline::Target target = is_own(entity)
                                       ? Outline::Target{&outline_, entity.index()}
                                       : imports_[entity.index() - outline_.nodes().size()];
    return target.scope->nodes()[target.node].prefab;
  }

  Entity stand_in_for(Outline::Target target) {
    if (target.scope == &outline_) {
      return stand_in(target.node);
    }
    const auto [entry, fresh] = import_numbers_.emplace(target, imports_.size());
    if (fresh) {
      imports_.push_back(target);
    }
    return stand_in(outline_.nodes().size() + entry->second);
  }

  void count(std::size_t entities, bool own, const std::string& place, const std::string& what) {
    blueprint_.room += own ? entities : 0;
    total_ += entities;
    if (total_ > World::max_entities) {
      fail_at(place, what + " brings the scene to " + std::to_string(total_) +
                         " entities, and the limit is " + std::to_string(World::max_entities));
    }
  }

  template <class T>
  static void append(Blueprint::Part& part, const T& value) {
    part.bytes.resize(part.bytes.size() + sizeof value);
    std::memcpy(&part.bytes[part.bytes.size() - sizeof value], &value, sizeof value);
  }

  template <class T>
  static Blueprint::Part part_of(const T& value) {
    Blueprint::Part part{&component_type<T>, {}};
    append(part, value);
    return part;
  }

  void bake_entity(const Outline::Node& node) {
    EntityBaker baker(oven_->vocabulary, oven_->bytes);
    if (node.prefab) {
      baker.part(component_type<Prefab>);
    }
    for (const Outline::Layer& layer : node.layers) {
      baker.read(layer.scope->document(), *layer.table,
                 [&](const toml::node& value, std::string_view what) {
                   return stand_in_for(outline_.find(value, what, &layer));
                 });
    }
    const Outline::Layer& last = node.layers.back();
    const std::string place = last.scope->document().place(last.table->source());
    if (node.parent) {
      if (const Blueprint::Part* written = baker.find(component_type<Parent>)) {
        fail_at(written->place, "a child already has a Parent");
      }
      baker.part(component_type<Parent>) = part_of(Parent{stand_in(*node.parent)});
      baker.part(component_type<Parent>).place = place;
    }
    std::set<std::size_t> children;
    for (const auto& [name, child] : node.children) {
      children.insert(child);
    }
    for (const std::size_t child : children) {
      append(baker.part(component_type<Linked>), Linked{stand_in(child)});
    }
    claims_.push_back(baker.claims());
    count(1, true, place, "this entity");
    for (const Blueprint::Part& part : blueprint_.entities.emplace_back(baker.take_parts())) {
      if (const std::string problem = check(part, node); !problem.empty()) {
        fail_at(part.place.empty() ? place : part.place, problem);
      }
    }
    run_module_checks(node, place);
  }

  // For the entity that was baked last.
  void run_module_checks(const Outline::Node& node, const std::string& place) const {
    const auto bytes_of = [this](const ComponentType& type) {
      const Blueprint::Part* part = blueprint_.find(blueprint_.entities.size() - 1, type);
      return part != nullptr ? std::span(part->bytes) : std::span<const std::byte>();
    };
    try {
      for (const detail::EntityCheck* rule : oven_->vocabulary.checks()) {
        rule->check({bytes_of, &oven_->vocabulary.assets()});
      }
    } catch (const Error& error) {
      fail_at(place, "'" + std::string(node.name) + "': " + error.what());
    }
  }

  // Returns what is wrong with the part, if anything.
  std::string check(const Blueprint::Part& part, const Outline::Node& node) {
    const std::string name(part.type->name);
    if (part.type->singleton && node.prefab) {
      return "a prefab cannot have " + name + ", which is a singleton";
    }
    if (part.type->singleton && !singletons_.insert(part.type).second) {
      return name + " is a singleton, and another entity has it already";
    }
    if (part.type == &component_type<Rotation>) {
      const auto q = detail::load<Quat>(part.bytes.data());
      if (std::abs(length_squared({q.x, q.y, q.z}) + (q.w * q.w) - 1) > 0.01F) {
        return "Rotation is a quaternion, and must have length 1: give all four fields, or use "
               "Euler";
      }
    }
    return check_references(part, node);
  }

  [[nodiscard]] std::string check_references(const Blueprint::Part& part,
                                             const Outline::Node& node) const {
    const detail::Registry& registry = oven_->vocabulary.registry();
    for (std::size_t element = 0; element < part.count(); ++element) {
      for (const std::size_t offset : registry.references(registry.find(*part.type))) {
        const auto other = detail::load<Entity>(&part.bytes[(element * part.type->size) + offset]);
        if (other && (other != stand_in(other.index()) ||
                      other.index() >= outline_.nodes().size() + imports_.size())) {
          return "a baker gave a component an entity that is not of this scene";
        }
        if (part.type == &component_type<Parent> && !other) {
          return "Parent must name an entity";
        }
        if (part.type == &component_type<Parent> && !node.prefab && is_prefab(other)) {
          return "a prefab cannot be the Parent of an entity";
        }
        if (part.type == &component_type<Linked> && !is_own(other)) {
          return "Linked cannot name an entity of an enclosing scene";
        }
      }
    }
    return {};
  }

  void bake_sub_scene(const SceneFile::Include& include) {
    SubScene record;
    try {
      record.name = decltype(record.name)(include.name->str());
    } catch (const Error&) {
      document().fail(include.name->source(), "a sub-scene's name may have at most " +
                                                  std::to_string(sizeof record.name) + " bytes");
    }
    const SceneBaker inner(*oven_, *include.file, &outline_);
    const std::string place = document().place(include.name->source());
    oven_->blueprints[inner.number_].place = place;
    record.number = static_cast<std::uint32_t>(inner.number_);

    std::vector<Blueprint::Part> parts{part_of(record)};
    if (!inner.imports_.empty()) {
      parts.push_back({&component_type<SceneImport>, {}});
    }
    for (const Outline::Target& target : inner.imports_) {
      append(parts.back(), SceneImport{stand_in_for(target)});
    }
    if (include.load) {
      parts.push_back({&component_type<RequestLoad>, {}});
    }
    blueprint_.entities.push_back(std::move(parts));
    claims_.emplace_back();
    count(1, true, place, "this sub-scene");
    count(include.load ? inner.total_ : 0, false, place, "this sub-scene");
  }

  // Each walk up marks what it passes. Meeting its own mark is a cycle, and an older one is safe.
  void check_parents() const {
    std::vector<std::size_t> walked_by(blueprint_.entities.size());
    for (std::size_t walk = 1; walk <= walked_by.size(); ++walk) {
      for (std::size_t entity = walk - 1; entity < walked_by.size() && walked_by[entity] == 0;) {
        walked_by[entity] = walk;
        const Blueprint::Part* parent = blueprint_.find(entity, component_type<Parent>);
        if (parent == nullptr) {
          break;
        }
        entity = detail::load<Entity>(parent->bytes.data()).index();
        if (entity < walked_by.size() && walked_by[entity] == walk) {
          fail_at(parent->place,
                  "the parents have a cycle: this makes the entity its own ancestor");
        }
      }
    }
  }

  void bake_spawner(const toml::table& table, EntityCounter& heads) {
    document().allow_only(table, "spawner key", spawner_keys);
    const Outline::Target prefab =
        outline_.find_prefab(document().required(table, "a spawner", "prefab"));
    const Layout layout = read_layout(document(), table);
    const toml::node* parent = table.get("parent");
    const EntityCounter::Group group =
        heads.of(stand_in_for(prefab), document().place(table.source()));
    blueprint_.spawners.push_back(
        {stand_in_for(prefab),
         parent != nullptr ? stand_in_for(outline_.find(*parent, "parent", nullptr)) : Entity{},
         layout, group.size, document().place(table.source())});
    if (prefab.scope == &outline_) {
      // No entity's name has a slash.
      blueprint_.spawners.back().key =
          key_of('/' + std::to_string(spawners_of_[prefab.node]++), blueprint_.keys[prefab.node]);
    }
    if (parent != nullptr && is_prefab(blueprint_.spawners.back().parent)) {
      document().fail(parent->source(), "a prefab cannot be the parent of copies");
    }
    count(layout.count * (group.size + group.spawns), true, blueprint_.spawners.back().place,
          "this spawner");
  }

  Oven* oven_;
  Outline outline_;
  std::size_t number_;
  Blueprint blueprint_;
  /// With the sub-scenes that are loaded along with it.
  std::size_t total_ = 0;
  std::vector<Outline::Target> imports_;
  std::map<Outline::Target, std::size_t> import_numbers_;
  /// By entity: what its bakers said that it will spawn.
  std::vector<std::vector<SpawnCount>> claims_;
  std::set<const ComponentType*> singletons_;
  /// By prefab: how many there are so far.
  std::map<std::size_t, std::size_t> spawners_of_;
};

}  // namespace

std::vector<Blueprint> bake(const SceneFile& file, const Vocabulary& vocabulary) {
  Oven oven{vocabulary};
  const SceneBaker root(oven, file, nullptr);
  oven.blueprints.front().place = file.document().place({});
  return std::move(oven.blueprints);
}

}  // namespace orrery::server
