#include "persistence/setup.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <random>

#include <fmt/format.h>

#include "base/input_error.hpp"
#include "base/log.hpp"
#include "scene/scene_file.hpp"

namespace orrery::server {
namespace {

// So that its assets are found from any working directory.
void make_absolute(SceneSource& source) {
  source.cache.reset();
  if (!source.path.empty()) {
    source.origin = std::filesystem::absolute(source.origin).string();
  }
}

void read_scenes(Setup& setup, const OpenOptions& options) {
  const std::span<const BuiltInScene> built_in = options.simulation.built_in_scenes;
  const auto cache = std::make_shared<SceneCache>();
  setup.scene = find_scene(options.scene, built_in);
  setup.scene.cache = cache;
  static_cast<void>(SceneFile(setup.scene, setup.overrides, built_in));
  setup.sub_scenes = *cache;
  make_absolute(setup.scene);
  for (CachedScene& cached : setup.sub_scenes) {
    make_absolute(cached.source);
  }
}

bool same_texts(const Setup& a, const Setup& b) {
  const auto text = [](const CachedScene& own) -> const std::string& { return own.source.text; };
  return a.scene.text == b.scene.text &&
         std::ranges::equal(a.sub_scenes, b.sub_scenes, {}, text, text);
}

/// The last PARAM=VALUE for each parameter.
std::map<std::string, std::string> by_parameter(const std::vector<std::string>& overrides) {
  std::map<std::string, std::string> last;
  for (const std::string& text : overrides) {
    last[text.substr(0, text.find('='))] = text;
  }
  return last;
}

void refuse_other_overrides(const Setup& saved, const OpenOptions& options) {
  const auto known = by_parameter(saved.overrides);
  for (const auto& [parameter, text] : by_parameter(options.simulation.overrides)) {
    if (const auto found = known.find(parameter); found == known.end() || found->second != text) {
      throw InputError(fmt::format("--set {} conflicts with the saved world, which has {}", text,
                                   found != known.end() ? found->second : "the default"));
    }
  }
}

void refuse_other_number(const char* flag, bool given, std::uint64_t value, std::uint64_t saved) {
  if (given && value != saved) {
    throw InputError(
        fmt::format("{} {} conflicts with the saved world, which has {}", flag, value, saved));
  }
}

}  // namespace

SceneSource Setup::source() const {
  SceneSource source = scene;
  source.cache = std::make_shared<SceneCache>(sub_scenes);
  return source;
}

Setup new_setup(const OpenOptions& options) {
  std::random_device device;
  Setup setup{std::uniform_int_distribution<std::uint64_t>()(device), options.simulation.world,
              options.simulation.overrides};
  read_scenes(setup, options);
  return setup;
}

bool reconcile(Setup& saved, const OpenOptions& options, Log& log) {
  const WorldSettings& world = options.simulation.world;
  refuse_other_number("--seed", options.seed_given, world.seed, saved.world.seed);
  refuse_other_number("--tick-rate", options.tick_rate_given, world.tick_rate,
                      saved.world.tick_rate);
  if (!options.scene.empty()) {
    const std::string name = find_scene(options.scene, options.simulation.built_in_scenes).name;
    if (name != saved.scene.name) {
      throw InputError(fmt::format("the saved world is of the scene '{}', and not of '{}'",
                                   saved.scene.name, name));
    }
  }
  Setup given = saved;
  if (options.replace_scene) {
    given.overrides = options.simulation.overrides;
  } else {
    refuse_other_overrides(saved, options);
  }
  if (!options.scene.empty()) {
    read_scenes(given, options);
  }
  if (options.replace_scene && !std::ranges::equal(given.sub_scenes, saved.sub_scenes, {},
                                                   &CachedScene::name, &CachedScene::name)) {
    throw InputError(
        "--replace-scene cannot add, remove or reorder sub-scenes, which the world knows by "
        "number");
  }
  const bool differs = !same_texts(given, saved) || given.overrides != saved.overrides;
  if (!differs || options.replace_scene) {
    saved = std::move(given);
    return differs;
  }
  if (!given.scene.path.empty() || !saved.scene.path.empty()) {
    throw InputError(options.scene +
                     ", or a sub-scene, differs from the one that the world was saved with: leave "
                     "it out to use the saved one, or give --replace-scene");
  }
  log.warn("the built-in scene has changed: using the saved one, unless --replace-scene is given");
  return false;
}

bool reconcile_assets(Setup& saved, const Simulation& simulation, bool replace) {
  std::vector<AssetHash> loaded;
  for (const AssetFile& asset : simulation.assets()) {
    loaded.push_back({asset.name, asset.sha256});
    if (!replace && std::ranges::count(saved.assets, loaded.back()) == 0) {
      throw InputError(fmt::format(
          "the asset '{}' is not the one that the world was saved with: put {} back, or give "
          "--replace-scene",
          asset.name, asset.path));
    }
  }
  return std::exchange(saved.assets, loaded) != loaded;
}

}  // namespace orrery::server
