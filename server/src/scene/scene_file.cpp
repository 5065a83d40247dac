#include "scene/scene_file.hpp"

#include <algorithm>
#include <array>
#include <set>

#include <orrery/ecs/module.hpp>
#include <orrery/ecs/replication_bounds.hpp>
#include <orrery/navigation.hpp>
#include <orrery/physics.hpp>

#include "base/input_error.hpp"
#include "base/spelling.hpp"

namespace orrery::server {

using namespace std::string_view_literals;

struct SceneFile::Reading {
  std::span<const BuiltInScene> built_in;
  /// The files that are being read, the outermost first.
  std::vector<const SceneSource*> open{};
  std::size_t sub_scenes = 0;
  std::size_t bytes = 0;
};

SceneFile::SceneFile(const SceneSource& source, std::span<const std::string> overrides,
                     std::span<const BuiltInScene> built_in)
    : document_(source, overrides) {
  Reading reading{.built_in = built_in, .bytes = source.text.size()};
  read_includes(source, reading);
}

SceneFile::SceneFile(const SceneSource& source, const Document& outer, const toml::table& overrides,
                     Reading& reading)
    : document_(source, outer, overrides) {
  read_includes(source, reading);
}

void SceneFile::read_includes(const SceneSource& source, Reading& reading) {
  document_.allow_only(document_.root(), "section",
                       std::array{"modules"sv, "parameters"sv, "systems"sv, "prefabs"sv,
                                  "entities"sv, "spawners"sv, "scenes"sv, "assets"sv});
  directory_ = std::filesystem::path(source.origin).parent_path();
  files_ = files_built_in_with(source, reading.built_in);
  const toml::node* section = document_.root().get("scenes");
  if (section == nullptr) {
    return;
  }
  reading.open.push_back(&source);
  for (const auto& [name, node] : in_file_order(document_.table(*section, "scenes"))) {
    const toml::table& table = document_.table(*node, "a sub-scene");
    document_.allow_only(table, "sub-scene key", std::array{"file"sv, "load"sv, "set"sv});
    const SceneSource inner = open(document_.required(table, "a sub-scene", "file"), reading);
    const toml::node* load = table.get("load");
    const toml::node* set = table.get("set");
    const toml::table nothing;
    includes_.push_back({name, load == nullptr || document_.boolean(*load, "load"), nullptr});
    // NOLINTNEXTLINE(modernize-make-unique): the constructor is private.
    includes_.back().file.reset(new SceneFile(
        inner, document_, set != nullptr ? document_.table(*set, "set") : nothing, reading));
  }
  reading.open.pop_back();
}

SceneSource SceneFile::open(const toml::node& file, Reading& reading) const {
  const std::string name = document_.text(file, "file");
  SceneSource source;
  try {
    source = find_sub_scene(name, *reading.open.back(), reading.built_in);
  } catch (const InputError& error) {
    document_.fail(file.source(), error.what());
  }
  auto again = std::ranges::find_if(reading.open, [&](const SceneSource* other) {
    return other->path == source.path && (!source.path.empty() || other->name == source.name);
  });
  if (again != reading.open.end()) {
    std::string cycle;
    for (; again != reading.open.end(); ++again) {
      cycle += (*again)->origin + " includes ";
    }
    document_.fail(file.source(), "the includes have a cycle: " + cycle + source.origin);
  }
  reading.bytes += source.text.size();
  if (reading.open.size() > max_depth) {
    document_.fail(file.source(),
                   "sub-scenes may nest at most " + std::to_string(max_depth) + " deep");
  }
  if (++reading.sub_scenes > max_sub_scenes || reading.bytes > max_total_bytes) {
    document_.fail(file.source(), "a scene may have at most " + std::to_string(max_sub_scenes) +
                                      " sub-scenes, of " + std::to_string(max_total_bytes >> 20) +
                                      " MiB in all");
  }
  return source;
}

void SceneFile::install(std::span<const NamedModule> available, Module& module) const {
  static_cast<void>(document_.required(document_.root(), "a scene", "modules"));
  // The first with a name is taken, so an application's own module hides a built-in one.
  std::vector<NamedModule> modules(available.begin(), available.end());
  modules.push_back(
      {"replication-bounds", [](Module& own) { own.components<ReplicationBounds>(); }});
  modules.push_back({"physics", physics::install});
  modules.push_back({"navigation", navigation::install});
  install_modules(modules, module);
  switch_systems(module);
}

void SceneFile::install_modules(std::span<const NamedModule> available, Module& module) const {
  if (const toml::node* names = document_.root().get("modules")) {
    std::set<std::string> listed;
    for (const toml::node& node : document_.array(*names, "modules")) {
      const std::string name = document_.text(node, "a module's name");
      const auto found = std::ranges::find(available, name, &NamedModule::name);
      if (found == available.end()) {
        document_.fail(node.source(),
                       unknown_name("module", name, names_of(available, &NamedModule::name)));
      }
      if (!listed.insert(name).second) {
        document_.fail(node.source(), "module '" + name + "' is listed twice");
      }
      module.use(found->install);
    }
  }
  for (const Include& include : includes_) {
    include.file->install_modules(available, module);
  }
}

// The scene that includes another has the last word.
void SceneFile::switch_systems(Module& module) const {
  for (const Include& include : includes_) {
    include.file->switch_systems(module);
  }
  if (const toml::node* section = document_.root().get("systems")) {
    const toml::table& switches = document_.table(*section, "systems");
    document_.allow_only(switches, "system",
                         names_of(module.contents().entries, &detail::SystemDefinition::name));
    for (const auto& [name, node] : switches) {
      module.find(name.str()).enabled(document_.boolean(node, name.str()));
    }
  }
}

}  // namespace orrery::server
