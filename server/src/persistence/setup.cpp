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
  const auto cache = options.source ? std::make_shared<SceneCache>(*options.source->cache)
                                    : std::make_shared<SceneCache>();
  setup.scene = options.source ? *options.source : find_scene(options.scene, built_in);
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

/// What `find_scene` takes for the scene as it is today, or nothing if it is no longer there.
std::string present_name(const SceneSource& saved, std::span<const BuiltInScene> built_in) {
  if (saved.path.empty()) {
    return std::ranges::count(built_in, saved.name, &BuiltInScene::name) != 0 ? saved.name : "";
  }
  std::error_code ignored;
  return std::filesystem::is_regular_file(saved.origin, ignored) ? saved.origin : "";
}

void drop_unknown_overrides(std::vector<std::string>& overrides, const SceneSource& scene) {
  const auto parameters = Document(scene, {}).defaults();
  std::erase_if(overrides, [&](const std::string& text) {
    return std::ranges::none_of(
        parameters, [&](const auto& known) { return text.starts_with(known.first + '='); });
  });
}

// A new release may be in another folder, so an added world's file is first looked for beside the
// server's.
OpenOptions own_options(const Setup& saved, const OpenOptions& server, Log& log) {
  OpenOptions own{.simulation = server.simulation, .replace_scene = server.replace_scene};
  own.simulation.overrides = saved.overrides;
  if (!server.replace_scene || server.scene.empty()) {
    return own;
  }
  namespace fs = std::filesystem;
  const std::span<const BuiltInScene> built_in = server.simulation.built_in_scenes;
  const fs::path beside =
      fs::path(server.scene).replace_filename(fs::path(saved.scene.origin).filename());
  std::error_code ignored;
  own.scene = is_regular_file(beside, ignored) && !saved.scene.path.empty()
                  ? beside.string()
                  : present_name(saved.scene, built_in);
  if (own.scene.empty()) {
    log.warn(saved.scene.origin + " is no longer there, so the saved scene is not replaced");
    return own;
  }
  drop_unknown_overrides(own.simulation.overrides, find_scene(own.scene, built_in));
  return own;
}

// The scene as its files are now, with the saved parameters that it still has, and those given.
OpenOptions as_edited(const Setup& saved, const OpenOptions& server) {
  OpenOptions own = server;
  if (server.added) {
    own = {.simulation = server.simulation, .replace_scene = true};
    own.simulation.overrides.clear();
  }
  own.watched = false;
  const std::span<const BuiltInScene> built_in = server.simulation.built_in_scenes;
  own.scene = own.scene.empty() ? present_name(saved.scene, built_in) : own.scene;
  std::vector<std::string> overrides = saved.overrides;
  if (!own.scene.empty()) {
    drop_unknown_overrides(overrides, find_scene(own.scene, built_in));
  }
  for (const auto& [parameter, text] : by_parameter(own.simulation.overrides)) {
    if (by_parameter(overrides)[parameter] != text) {
      overrides.push_back(text);
    }
  }
  own.simulation.overrides = std::move(overrides);
  return own;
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
  if (options.watched) {
    return !options.keep_scene && reconcile(saved, as_edited(saved, options), log);
  }
  if (options.added) {
    return reconcile(saved, own_options(saved, options, log), log);
  }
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
          asset.name, asset.path.empty() ? "the program that it was built into" : asset.path));
    }
  }
  return std::exchange(saved.assets, loaded) != loaded;
}

void warn_of_edits(const Setup& saved, std::span<const BuiltInScene> built_in, Log& log) {
  std::map<std::string, const SceneSource*> sources{{saved.scene.origin, &saved.scene}};
  for (const CachedScene& cached : saved.sub_scenes) {
    sources[cached.source.origin] = &cached.source;
  }
  for (const auto& [origin, source] : sources) {
    const std::string name = present_name(*source, built_in);
    try {
      if (!name.empty() && find_scene(name, built_in).text != source->text) {
        log.warn(fmt::format(
            "{} differs from the scene that the world was saved with: using the saved one. To use "
            "the new one, name the server's scene and give --replace-scene",
            origin));
      }
    } catch (const InputError& error) {
      log.warn(fmt::format("{}; using the saved scene", error.what()));
    }
  }
}

}  // namespace orrery::server
