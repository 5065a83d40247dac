#include "cli/determinism_check.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/log.hpp"
#include "cli/watched_run.hpp"
#include "persistence/replayer.hpp"

namespace orrery::server {
namespace {

constexpr std::uint64_t default_verified_ticks = 600;

OpenOptions on_one_plain_thread(OpenOptions options) {
  options.simulation.threads = 1;
  options.simulation.simd = Simd::scalar;
  return options;
}

OpenOptions on_several_threads(OpenOptions options) {
  options.simulation.threads = std::max(2U, options.simulation.threads);
  return options;
}

/// The first run leads, and the other two are given its entries.
class Verifier {
 public:
  Verifier(const Application& application, const OpenOptions& open, const std::atomic<bool>& stop)
      : application_(&application),
        plain_(on_one_plain_thread(open)),
        parallel_(on_several_threads(open)),
        stop_(&stop) {}

  void run_scene(std::uint64_t ticks) {
    lead_with(std::make_shared<RestorableSimulation>(*application_, plain_));
    second_ = std::make_unique<WatchedRun>(
        std::make_shared<RestorableSimulation>(*application_, parallel_));
    look_and_compare("as the scene is loaded");
    plan_restores(ticks);
    while (tick() < ticks) {
      step([this] { first_->simulation().tick(); });
    }
  }

  void run_recording(const VerifyOptions& options) {
    const std::unique_ptr<Disk> disk = look_at_directory(options.recording);
    Replayer replayer(*disk, *application_, plain_, log_);
    replayer.load(std::max(replayer.first_tick(), options.from_tick.value_or(0)));
    const std::uint64_t recorded = replayer.last_tick() - replayer.tick();
    plan_restores(std::min(recorded, options.ticks.value_or(recorded)), replayer.tick());
    do {
      lead_with(replayer.world());
      second_ = std::make_unique<WatchedRun>(restored(parallel_));
      look_and_compare("as the checkpoint is loaded");
      for (bool more = true; more && tick() < last_tick_;) {
        step([&] { more = replayer.step(); });
      }
    } while (tick() < last_tick_ && replayer.leap());
    if (tick() < last_tick_) {
      replayer.require_end();
    }
    if (entries_played_ == 0) {
      log_.warn(
          "nobody played in these ticks. A match or an added world is a recording of its own, "
          "in a folder under worlds/ or finished/");
    }
  }

  [[nodiscard]] std::string report() const {
    return fmt::format(R"({{"tick": {}, "entities": {}, "hash": "{:016x}", "threads": [1, {}], )"
                       R"("restores": {}, "entries": {}}})",
                       tick(), first_->world().size(), first_->world().hash(),
                       parallel_.simulation.threads, restores_, entries_played_);
  }

 private:
  [[nodiscard]] std::uint64_t tick() const { return first_->world().time().tick; }

  void lead_with(std::shared_ptr<RestorableSimulation> world) {
    const bool is_first = !first_;
    third_.reset();
    first_ = std::make_unique<WatchedRun>(std::move(world));
    first_->simulation().on_entry = [this](const Entry& entry) { entries_.push_back(entry); };
    if (is_first) {
      for (const std::string& warning : first_->simulation().module_warnings()) {
        log_.warn(warning);
      }
    }
  }

  // The interval is odd, so that the saves do not all meet a system's period in the same way.
  void plan_restores(std::uint64_t ticks, std::uint64_t first_tick = 0) {
    last_tick_ = first_tick + ticks;
    next_restore_ = first_tick + 1;
    restore_interval_ = (ticks / 5) | 1U;
  }

  std::shared_ptr<RestorableSimulation> restored(const OpenOptions& options) {
    return std::make_shared<RestorableSimulation>(*application_,
                                                  OpenOptions{.simulation = options.simulation},
                                                  first_->restorable().checkpoint(), log_);
  }

  void each_run(const auto& visit) {
    for (std::unique_ptr<WatchedRun>* run : {&first_, &second_, &third_}) {
      if (*run) {
        visit(**run);
      }
    }
  }

  /// `advance` may apply entries to the first run, and tick it once.
  void step(const std::function<void()>& advance) {
    if (*stop_) {
      throw std::runtime_error(
          fmt::format("stopped at tick {} of {}, with no difference so far", tick(), last_tick_));
    }
    if (tick() >= next_restore_) {
      restore_third();
    }
    // A failure may follow from a difference, which says more than it does.
    std::exception_ptr failure;
    each_run([&](WatchedRun& run) {
      try {
        &run == &*first_ ? advance() : follow(run);
      } catch (const std::runtime_error& error) {
        failure = failure ? failure : explain(run, error);
      }
    });
    entries_played_ += std::exchange(entries_, {}).size();
    if (failure) {
      compare();
      std::rethrow_exception(failure);
    }
    look_and_compare("outside what any system says that it writes");
  }

  void follow(WatchedRun& run) const {
    for (const Entry& entry : entries_) {
      run.simulation().apply(entry);
    }
    if (run.world().time().tick < tick()) {
      run.simulation().tick();
    }
  }

  /// Call it from the catch block.
  [[nodiscard]] std::exception_ptr explain(const WatchedRun& run,
                                           const std::exception& error) const {
    return third_ && &run == &*third_
               ? std::make_exception_ptr(after_restore(std::string("fails: ") + error.what()))
               : std::current_exception();
  }

  void restore_third() {
    restored_at_ = tick();
    next_restore_ = tick() + restore_interval_;
    ++restores_;
    try {
      third_ = std::make_unique<WatchedRun>(restored(plain_));
    } catch (const std::runtime_error& error) {
      throw after_restore(std::string("fails: ") + error.what());
    }
    look_and_compare("as it is restored");
  }

  void look_and_compare(const std::string& when) {
    each_run([&](WatchedRun& run) { run.look_at_all(when); });
    compare();
    each_run([](WatchedRun& run) { run.forget(); });
  }

  void compare() const {
    if (const auto difference = first_->difference_from(*second_)) {
      throw std::runtime_error("the two runs first differ " + *difference);
    }
    if (const auto difference = third_ ? first_->difference_from(*third_) : std::nullopt) {
      throw after_restore("first differs " + *difference);
    }
  }

  [[nodiscard]] std::runtime_error after_restore(const std::string& problem) const {
    return std::runtime_error(fmt::format(
        "a world that was saved at tick {} and restored {}. Keep what must last in components or "
        "in a Resource that saves all of it, and let no result depend on a Cache's history",
        restored_at_, problem));
  }

  const Application* application_;
  OpenOptions plain_;
  OpenOptions parallel_;
  const std::atomic<bool>* stop_;
  Log log_;

  std::unique_ptr<WatchedRun> first_;
  std::unique_ptr<WatchedRun> second_;
  std::unique_ptr<WatchedRun> third_;
  /// Those that the first run has had in this step.
  std::vector<Entry> entries_;
  std::uint64_t entries_played_ = 0;
  std::uint64_t last_tick_ = 0;
  std::uint64_t next_restore_ = 0;
  std::uint64_t restore_interval_ = 1;
  std::uint64_t restored_at_ = 0;
  std::uint64_t restores_ = 0;
};

}  // namespace

std::string check_determinism(const Application& application, const OpenOptions& open,
                              const VerifyOptions& options, const std::atomic<bool>& stop) {
  Verifier verifier(application, open, stop);
  if (options.recording.empty()) {
    verifier.run_scene(options.ticks.value_or(default_verified_ticks));
  } else {
    verifier.run_recording(options);
  }
  return verifier.report();
}

}  // namespace orrery::server
