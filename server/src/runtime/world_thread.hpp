// One world's whole life, on a thread of its own: loading or recovering it, ticking it, and saving
// it at the end. So no world waits for another, and one that throws takes no other with it.
#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include <orrery/ecs/detail/world_copy.hpp>

#include "base/log.hpp"
#include "exchange/world_directory.hpp"
#include "persistence/checkpoint_file.hpp"
#include "runtime/serve.hpp"

namespace orrery::server {

class DurableWorld;
class Host;

/// What the worlds of a process have in common. It must outlive them.
struct WorldServices {
  const Application* application;
  WorldDirectory* directory;
  Network* network;
  Log* log;
};

class WorldThread {
 public:
  /// All that it takes to make a checkpoint, on any thread.
  struct Copy {
    /// With its setup.
    Checkpoint outline;
    std::unique_ptr<detail::WorldCopy> world;
  };

  /// With no name it is the first world, which takes that of its scene. The caller lists it as
  /// loading.
  WorldThread(std::string name, RunOptions options, WorldServices services);
  WorldThread(const WorldThread&) = delete;
  WorldThread& operator=(const WorldThread&) = delete;
  /// Stops it, and waits for that.
  ~WorldThread();

  // Neither waits.
  /// The world is to go on after a restart, so its players stay in it, and a recovery gives up.
  void stop();
  /// The world ends for good, so its players leave.
  void end();

  /// For one that is kept. It is taken after the next tick, and is never given if there is none.
  std::future<Copy> copy();

  /// It has been listed as running.
  [[nodiscard]] bool started() const { return started_; }
  [[nodiscard]] bool finished() const { return finished_; }
  /// Once it has finished: what it threw, if anything.
  [[nodiscard]] std::exception_ptr failure() const { return failure_; }
  /// Once it has finished: whether that was the machine's fault, such as a full disk.
  [[nodiscard]] bool may_pass() const { return may_pass_; }
  /// Once it has finished: whether it failed soon after an admin's edit.
  [[nodiscard]] bool failed_after_edit() const { return context_.edit_tick.has_value(); }
  /// Once the first world has started: what it was saved with, if it is kept.
  [[nodiscard]] const std::optional<Setup>& setup() const { return setup_; }

  // Once a watched world has started.
  /// The files of its scenes and its assets, each with the SHA-256 of what was loaded.
  [[nodiscard]] const std::map<std::string, std::string>& files() const { return files_; }
  /// Empty for a built-in scene.
  [[nodiscard]] const std::string& scene_file() const { return scene_file_; }

 private:
  void live();
  void load_and_serve(Log& log);
  [[nodiscard]] std::unique_ptr<DurableWorld> open(Log& log) const;
  void note_files(DurableWorld& world);
  /// `kept` is null if the world is not.
  void serve(Simulation& simulation, DurableWorld* kept, Log& log);
  /// Ticks until it is to stop. If the world fails, the admins who wait for an answer hear why.
  void run(Host& host, DurableWorld* kept);
  void give_copy_if_asked(DurableWorld& world);
  /// Returns false if it is to stop.
  bool sleep_until(TimePoint deadline);

  std::string name_;
  RunOptions options_;
  WorldServices services_;
  std::mutex mutex_;
  std::condition_variable stop_asked_;
  bool stopping_ = false;
  std::optional<std::promise<Copy>> copy_asked_;
  std::atomic<bool> ending_{false};
  std::atomic<bool> cancelled_{false};
  std::atomic<bool> started_{false};
  std::atomic<bool> finished_{false};
  std::exception_ptr failure_;
  FailureContext context_;
  bool may_pass_ = false;
  std::optional<Setup> setup_;
  std::map<std::string, std::string> files_;
  std::string scene_file_;
  std::thread thread_;
};

}  // namespace orrery::server
