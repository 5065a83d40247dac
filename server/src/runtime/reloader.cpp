#include "runtime/reloader.hpp"

#include <filesystem>
#include <thread>

#include <fmt/format.h>
#include <unistd.h>

#include "base/input_error.hpp"
#include "persistence/added_worlds.hpp"
#include "persistence/catalogue.hpp"
#include "runtime/supervisor.hpp"
#include "scene/scene_file.hpp"

namespace orrery::server {
namespace {

void add_assets_of(const SceneFile& scene, FileWatcher& watcher) {
  for (const AssetDeclaration& asset : declared_assets(scene)) {
    if (std::error_code ignored; !asset.built_in && !exists(asset.path, ignored)) {
      watcher.add(asset.path, "");
    }
  }
  for (const SceneFile::Include& include : scene.includes()) {
    add_assets_of(*include.file, watcher);
  }
}

std::string first_and_count(const std::string& first, std::size_t all) {
  return all == 1 ? first
                  : fmt::format("{} and {} more {}", first, all - 1, all == 2 ? "file" : "files");
}

}  // namespace

void log_refusal(Log& log, const std::string& why) {
  log.error("not reloaded, so the old version goes on: " + why);
}

Reloader::Reloader(Handover& handover, const RunOptions& options)
    : handover_(&handover), options_(&options), copies_(handover.folder / "trial") {
  watcher_.add(handover.program, handover.program_sha256);
}

bool Reloader::look(const Supervisor& supervisor, Log& log) try {
  if (const TimePoint now = Clock::now(); now >= next_look_) {
    const Worlds worlds = supervisor.running();
    watch_files_of(worlds, log);
    next_look_ = now + FileWatcher::interval;
    if (watcher_.look(now)) {
      abandon_trial();
    } else if (watcher_.take_save(now)) {
      ask_for_copies(worlds, log);
    }
  }
  if (!awaited_.empty() && write_copies()) {
    start_trial();
  }
  const std::optional<std::string> problem = trial_ ? trial_->verdict() : std::nullopt;
  if (!problem) {
    return false;
  }
  abandon_trial();
  // A verdict on what has been replaced since says nothing.
  if (watcher_.look(Clock::now())) {
    return false;
  }
  if (!problem->empty()) {
    // First, or a file that is made in answer to the message would count as having been there.
    watch_new_assets();
    log_refusal(log, *problem);
  }
  return problem->empty();
} catch (const std::system_error& error) {
  abandon_trial();
  if (error.code() == std::errc::text_file_busy) {
    // Whatever writes the program still has it open, and closing it will not show.
    watcher_.put_back(Clock::now());
  } else {
    log_refusal(log, error.what());
  }
  return false;
}

void Reloader::watch_files_of(const Worlds& worlds, Log& log) {
  std::set<std::string> names;
  for (const auto& [name, world] : worlds) {
    names.insert(name);
    if (worlds_.contains(name)) {
      continue;
    }
    for (const auto& [path, sha256] : world->files()) {
      watcher_.add(path, sha256);
    }
    if (!world->scene_file().empty()) {
      scene_files_.insert(world->scene_file());
    }
  }
  worlds_ = std::move(names);
  if (!has_looked()) {
    log.info("watching " + first_and_count(handover_->program, watcher_.size()));
  }
}

void Reloader::watch_new_assets() {
  const std::span<const BuiltInScene> built_in = options_->open.simulation.built_in_scenes;
  for (const std::string& path : scene_files_) {
    try {
      add_assets_of(SceneFile(find_scene(path, built_in), {}, built_in), watcher_);
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the trial has told of it.
    }
  }
}

void Reloader::ask_for_copies(const Worlds& worlds, Log& log) {
  const std::vector<std::string> edited = watcher_.edited();
  if (edited.empty()) {
    return;
  }
  // A linker makes its output executable last.
  if (access(handover_->program.c_str(), X_OK) != 0) {
    log.info("waiting for " + handover_->program + ", which is missing or not executable");
    return;
  }
  if (!worlds.contains("")) {
    log_refusal(log, "the first world has stopped; restart the server");
    return;
  }
  log.info("trying the new " + first_and_count(edited.front(), edited.size()));
  for (const auto& [name, world] : worlds) {
    awaited_[name] = world->copy();
  }
}

bool Reloader::write_copies() {
  for (auto entry = awaited_.begin(); entry != awaited_.end(); entry = awaited_.erase(entry)) {
    auto& [name, future] = *entry;
    if (future.wait_for(Clock::duration{}) != std::future_status::ready) {
      return false;
    }
    try {
      ServedWorld::Copy copy = future.get();
      copy.outline.world = copy.world->save();
      hold_directory(folder_for(name))
          ->create(SavePoint{1, copy.outline.world.tick}.checkpoint())
          ->append(encode_checkpoint(copy.outline));
    } catch (const std::future_error&) {  // NOLINT(bugprone-empty-catch): the world has ended.
    }
  }
  return true;
}

std::string Reloader::folder_for(const std::string& world) const {
  return world.empty() ? copies_.string() : AddedWorlds(copies_).folder_of(world);
}

void Reloader::start_trial() {
  trial_.emplace(handover_->program, options_->watch.arguments, copies_,
                 options_->watch.trial_seconds);
}

void Reloader::abandon_trial() {
  trial_.reset();
  awaited_.clear();
  std::error_code ignored;
  remove_all(copies_, ignored);
}

void Reloader::note_pause(const ServerState& world) {
  if (world.paused) {
    handover_->paused_worlds.insert(world.name);
  } else {
    handover_->paused_worlds.erase(world.name);
  }
}

std::string Reloader::confirm(const std::atomic<bool>& stop) {
  namespace fs = std::filesystem;
  std::optional<std::string> problem;
  std::string program_sha256;
  try {
    const std::string& directory = handover_->data_directory;
    for (const std::string& name : worlds_) {
      const fs::path own = name.empty() ? directory : AddedWorlds(directory).folder_of(name);
      if (exists(own)) {
        const std::string last = Catalogue(*look_at_directory(own)).checkpoints.back().checkpoint();
        fs::create_directories(folder_for(name));
        create_symlink(absolute(own / last), fs::path(folder_for(name)) / last);
      }
    }
    start_trial();
    program_sha256 = sha256_of_file(handover_->program);
    for (; trial_ && !problem && !stop; problem = trial_->verdict()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  } catch (const std::system_error& error) {
    problem = error.what();
  }
  abandon_trial();
  if (watcher_.look(Clock::now())) {
    return "a file was saved again meanwhile, and will be tried";
  }
  if (problem == "") {
    handover_->program_sha256 = program_sha256;
  }
  return problem.value_or("the server is stopping");
}

}  // namespace orrery::server
