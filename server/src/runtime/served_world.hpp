// One world's whole life: loading or recovering it, ticking it, and saving it at the end. Each of
// these runs on shared threads of its own kind, one after the other. So no world's tick waits for
// another's disk, and one that throws takes no other with it.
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

#include <orrery/ecs/detail/world_copy.hpp>

#include "base/log.hpp"
#include "exchange/world_directory.hpp"
#include "persistence/checkpoint_file.hpp"
#include "runtime/serve.hpp"
#include "runtime/world_threads.hpp"

namespace orrery::server {

class DurableWorld;
class Host;

/// What the worlds of a process have in common. It must outlive them.
struct WorldServices {
  const Application* application;
  WorldDirectory* directory;
  Network* network;
  Log* log;
  WorldThreads* threads;
};

class ServedWorld {
 public:
  /// All that it takes to make a checkpoint, on any thread.
  struct Copy {
    /// With its setup.
    Checkpoint outline;
    std::unique_ptr<detail::WorldCopy> world;
  };

  /// With no name it is the first world, which takes that of its scene. The caller lists it as
  /// loading.
  ServedWorld(std::string name, RunOptions options, WorldServices services);
  ServedWorld(const ServedWorld&) = delete;
  ServedWorld& operator=(const ServedWorld&) = delete;
  /// Stops it, and waits for that.
  ~ServedWorld();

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
  // On a loading thread.
  void load();
  void open_world();
  [[nodiscard]] std::unique_ptr<DurableWorld> open_saved();
  void note_files(DurableWorld& world);
  void start_serving();

  // On a tick thread.
  /// Returns the next deadline. If the world fails, the admins who wait for an answer hear why.
  std::optional<TimePoint> take_turn();
  void give_copy_if_asked(DurableWorld& world);

  /// On any thread, after the last turn.
  void start_closing();

  // On a closing thread, or on the loading one if that failed.
  void close();
  void save_at_end();
  void finish();

  /// Runs it as this world's code, for a crash report, and keeps what it throws in `failure_`.
  template <class Work>
  void attempt(const Work& work);
  void list_failure();

  std::string name_;
  RunOptions options_;
  WorldServices services_;
  Log log_;
  std::string crash_advice_;
  /// It has one of these two.
  std::unique_ptr<Simulation> unkept_;
  std::unique_ptr<DurableWorld> kept_;
  std::unique_ptr<Host> host_;

  std::mutex mutex_;
  std::condition_variable has_finished_;
  bool stopping_ = false;
  TickScheduler::Handle ticking_;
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
  // Last, so that neither is still running when the rest is destroyed.
  BlockingPool::Job closing_{services_.threads->closing, [this] { close(); }};
  BlockingPool::Job loading_{services_.threads->loading, [this] { load(); }};
};

}  // namespace orrery::server
