#include "runtime/world_request.hpp"

#include <algorithm>
#include <filesystem>

#include <orrery/ecs/error.hpp>

#include "base/admin_request.hpp"
#include "base/input_error.hpp"
#include "base/json.hpp"
#include "base/secret.hpp"
#include "base/spelling.hpp"
#include "base/world_name.hpp"
#include "persistence/added_worlds.hpp"

namespace orrery::server {
namespace {

using namespace std::string_view_literals;

std::string text_member(const Json& body, const std::string& key) {
  const Json value = body.value(key, Json(""));
  if (!value.is_string()) {
    throw Error(key + " must be text");
  }
  return value.get<std::string>();
}

// An admin gets no further into the file system than the folder of the server's own scene.
std::string scene_named(const std::string& name, const RunOptions& server) {
  const auto built_in = names_of(server.open.simulation.built_in_scenes, &BuiltInScene::name);
  const std::optional<SceneSource>& saved = server.open.source;
  const std::filesystem::path own = saved ? saved->origin : server.open.scene;
  std::error_code ignored;
  const bool has_folder = saved ? !saved->path.empty() : is_regular_file(own, ignored);
  if (name.ends_with(".toml") && name.find_first_of("/\0"sv) == std::string::npos && has_folder &&
      is_regular_file(own.parent_path() / name, ignored)) {
    return (own.parent_path() / name).string();
  }
  if (std::ranges::find(built_in, name) == built_in.end()) {
    throw Error(unknown_name("scene", name.substr(0, 100), built_in));
  }
  return name;
}

Json request_in(std::string_view body) {
  Json json = parse_object(body);
  constexpr std::array keys{"name"sv, "scene"sv, "seed"sv, "tick_rate"sv, "set"sv};
  for (const auto& [key, value] : json.items()) {
    if (std::ranges::find(keys, key) == keys.end()) {
      throw Error(unknown_name("key", key.substr(0, 100), keys));
    }
  }
  return json;
}

std::string name_in(std::string_view body) {
  std::string name = text_member(request_in(body), "name");
  if (!is_world_name(name)) {
    throw Error("a world's name has 1 to 64 of the characters A-Z, a-z, 0-9, - and _");
  }
  return name;
}

}  // namespace

RunOptions options_for(const std::string& name, const RunOptions& server) {
  RunOptions options = server;
  options.open.added = true;
  if (!server.save.directory.empty()) {
    options.save.directory = AddedWorlds(server.save.directory).folder_of(name);
  }
  if (std::filesystem::path outbox = server.serve.play.outbox; !outbox.empty()) {
    options.serve.play.outbox =
        outbox.replace_extension(name + outbox.extension().string()).string();
  }
  return options;
}

void adopt_defaults(const Setup& first, RunOptions& server) {
  server.open.simulation.world = first.world;
  server.open.simulation.overrides = first.overrides;
  if (server.open.scene.empty()) {
    server.open.source = first.source();
  }
}

void check_queues(const Application& application, const RunOptions& options) {
  for (const QueueRule& queue : options.matches.queues) {
    try {
      find_scene(queue.scene, application.scenes);
    } catch (const InputError& error) {
      throw InputError("the queue " + queue.name + ": " + error.what());
    }
    if (queue.max_players > options.serve.play.max_players) {
      throw InputError("the matches of the queue " + queue.name + " are larger than --max-players");
    }
  }
}

WorldRequest::WorldRequest(std::string_view body, const RunOptions& server)
    : WorldRequest(name_in(body), body, server) {}

// The server's parameters are for its own scene. The operator named this one, so it may be
// anywhere.
WorldRequest::WorldRequest(std::string own_name, const QueueRule& queue, const RunOptions& server)
    : WorldRequest(std::move(own_name), "", server) {
  const std::optional<SceneSource>& saved = server.open.source;
  std::error_code built_in;
  const bool same_file =
      std::filesystem::equivalent(queue.scene, saved ? saved->path : server.open.scene, built_in);
  if (!same_file && queue.scene != server.open.scene && (!saved || queue.scene != saved->name)) {
    options.open.simulation.overrides.clear();
  }
  options.open.scene = queue.scene;
  options.open.source.reset();
}

WorldRequest::WorldRequest(std::string own_name, std::string_view body, const RunOptions& server)
    : name(std::move(own_name)) {
  const Json json = request_in(body);
  if (!is_world_name(name) && !is_match_name(name)) {
    throw Error("that is no world's name");
  }
  options = options_for(name, server);
  options.open.added = options.serve.paused = false;
  options.paused_worlds.clear();
  SimulationOptions& simulation = options.open.simulation;
  if (json.contains("scene")) {
    options.open.scene = scene_named(text_member(json, "scene"), server);
    options.open.source.reset();
    simulation.overrides.clear();
  }
  // With the server's seed, each match would draw the same secret numbers.
  simulation.world.seed = json.contains("seed") ? whole_number(json["seed"].dump(), "seed")
                                                : std::stoull(random_hex(8), nullptr, 16);
  if (json.contains("tick_rate")) {
    simulation.world.tick_rate =
        static_cast<unsigned>(whole_number(json["tick_rate"].dump(), "tick_rate", 1, 1000));
  }
  const Json parameters = json.value("set", Json::object());
  if (!parameters.is_object()) {
    throw Error("set must be an object of the scene's parameters");
  }
  for (const auto& [key, value] : parameters.items()) {
    simulation.overrides.push_back(key + "=" +
                                   (value.is_string() ? value.get<std::string>() : value.dump()));
  }
}

}  // namespace orrery::server
