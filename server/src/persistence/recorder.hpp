// The tick thread's half of persistence. It collects entries, decides when a checkpoint or a hash
// is due and copies the world for it, and judges the disk's health. Other threads do all that is
// slow.
#pragma once

#include <atomic>
#include <future>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <utility>

#include <orrery/ecs/detail/world_copy.hpp>

#include "persistence/disk_writer.hpp"
#include "persistence/options.hpp"
#include "persistence/restorable_simulation.hpp"
#include "persistence/save_threads.hpp"

namespace orrery::server {

/// A checkpoint that had to be written was not.
class SaveFailure : public std::runtime_error {
 public:
  SaveFailure(const std::string& why, bool no_room)
      : std::runtime_error(why), out_of_room(no_room) {}

  bool out_of_room;
};

/// Its arguments must outlive it. Destroying it without `close` syncs what was committed.
class Recorder {
 public:
  struct Lineage {
    std::string logic;
    std::uint64_t last_serial = 0;
    /// The journal that leads to the world as it is, if one does.
    SegmentEnd follows{};
    bool paused = false;
  };

  /// Writes a checkpoint and starts a segment, or throws SaveFailure. With no `threads` it starts
  /// its own.
  Recorder(Disk& disk, const RestorableSimulation& world, Lineage lineage,
           const SaveOptions& options, Log& log, SaveThreads* threads = nullptr);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();

  /// Call it after each tick, and as often while the world is paused. It never waits.
  void commit(TimePoint now);
  /// Something waits for the present tick to be durable, so it is synced at the usual interval even
  /// if the journal has no new entry. Call it before or after that tick's `commit`.
  void hurry();
  /// Waits until all that was committed has been written, or has failed.
  void flush();
  /// The same from any thread, for a tick that has crashed and will never be committed.
  void flush_committed() { writer_.flush(); }
  /// Writes a last checkpoint, or throws SaveFailure.
  void close();

  /// Whether the next start is to leave the world paused. Set it after `commit`.
  [[nodiscard]] bool paused() const { return lineage_.paused; }
  void set_paused(bool paused);
  /// That is being written, to a disk that is well.
  [[nodiscard]] bool saving_pause() const;

  [[nodiscard]] std::uint64_t identity() const { return world_->setup().identity; }
  /// Why no commands may be taken now. It is empty if they may.
  [[nodiscard]] const std::string& refusal() const { return refusal_; }

  // Any thread.
  /// This tick, and every entry before it, will survive a crash.
  [[nodiscard]] std::uint64_t durable_tick() const { return durable_tick_; }
  /// How long the oldest tick that is not durable has waited.
  [[nodiscard]] Clock::duration lag() const { return lag_; }
  /// Empty while the disk is well.
  [[nodiscard]] std::string trouble() const;

 private:
  [[nodiscard]] std::uint64_t tick() const;
  [[nodiscard]] bool has_passed(double seconds, std::uint64_t since) const;
  void collect_hash();
  void hand_over(TimePoint now);
  void judge(const DiskWriter::Status& status, TimePoint now);
  void start_what_is_due(const DiskWriter::Status& status, TimePoint now);
  void start_checkpoint(bool afresh);
  /// On the thread of the job.
  RecordedHash encode(Checkpoint checkpoint, std::promise<std::string> file);
  void start_hash();
  void start_job(std::packaged_task<RecordedHash()> work);
  void require_success();

  const RestorableSimulation* world_;
  Lineage lineage_;
  SaveOptions options_;
  Log* log_;
  std::unique_ptr<SaveThreads> own_threads_;
  SaveThreads* threads_;

  Group group_;
  /// Entries have been left out, so only a fresh start can make the world safe again.
  bool gap_ = false;
  /// The tick that the last entry followed.
  std::optional<std::uint64_t> entry_tick_;
  std::uint64_t committed_tick_ = 0;
  /// Something waits for the ticks up to this one.
  std::uint64_t awaited_tick_ = 0;
  std::uint64_t checkpoint_tick_ = 0;
  std::uint64_t hash_tick_ = 0;
  std::uint64_t segment_bytes_ = 0;
  /// The disk has stalled since the last checkpoint.
  bool stalled_ = false;
  bool late_ = false;
  TimePoint retry_at_;
  unsigned retries_ = 0;
  std::string refusal_;

  std::atomic<std::uint64_t> durable_tick_{0};
  std::atomic<Clock::duration> lag_{};
  mutable std::mutex mutex_;
  std::string trouble_;

  /// The job has it while it runs.
  detail::WorldCopy copy_;
  std::packaged_task<RecordedHash()> work_;
  BlockingPool::Job worker_{threads_->encoding, [this] { std::exchange(work_, {})(); }};
  std::future<RecordedHash> job_;
  DiskWriter writer_;
};

}  // namespace orrery::server
