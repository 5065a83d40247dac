// Does all the writing to a data directory, in rounds that run one at a time on shared threads. It
// syncs the journal in groups, puts checkpoints in place and prunes old ones. After a failure it
// trusts nothing that it has written since the last sync, and drops all that it is given until it
// is asked to start afresh.
#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <variant>

#include "base/blocking_pool.hpp"
#include "base/clock.hpp"
#include "persistence/journal_file.hpp"

namespace orrery::server {

/// Its calls are for the tick thread, and only `flush` and the destructor wait for the disk.
class DiskWriter {
 public:
  struct Status {
    std::uint64_t durable_tick = 0;
    /// How many bytes of entries are not yet safe, and how many of them are still in memory.
    std::uint64_t unsafe_bytes = 0;
    std::uint64_t queued_bytes = 0;
    /// When the oldest thing that is not yet safe was given.
    std::optional<TimePoint> waiting_since{};
    /// A checkpoint has been given, and has neither been written nor failed.
    bool saving = false;
    /// What `set_paused` was last given, until that is safe.
    std::optional<bool> unsaved_pause{};
    /// Why the journal is broken, and why the last checkpoint and the last pause were not saved.
    std::string journal_failure{};
    std::string checkpoint_failure{};
    std::string pause_failure{};
    /// The last file that could not be made failed for want of room.
    bool out_of_room = false;
  };

  /// `last` is the end of the journal that is there. The disk and the pool must outlive it.
  DiskWriter(Disk& disk, BlockingPool& pool, SegmentEnd last, Clock::duration sync_interval,
             std::size_t kept_checkpoints);
  DiskWriter(const DiskWriter&) = delete;
  DiskWriter& operator=(const DiskWriter&) = delete;
  /// Writes what waits.
  ~DiskWriter();

  /// A group with no entries may wait for `quiet_interval`, because a replay can do without it.
  void append(const Group& group, TimePoint now);
  /// All that has been appended is synced at the usual interval.
  void hurry();
  /// Counts entries that were not appended, because too many wait.
  void skip(std::size_t bytes);
  /// Begins a segment and its checkpoint. It must start afresh, unless every entry up to here has
  /// been appended and the journal is not broken. Not while another is being saved.
  void start(SegmentHeader header, std::future<std::string> checkpoint, bool afresh);
  /// It is saved at once, after all that was given before, and tried again until that succeeds.
  void set_paused(bool paused);

  /// Returns once all that was given has been written, or has failed.
  void flush();
  [[nodiscard]] Status status() const;
  [[nodiscard]] Clock::duration quiet_interval() const { return quiet_interval_; }

 private:
  struct Start {
    SegmentHeader header;
    std::future<std::string> checkpoint;
    bool afresh;
  };

  struct Task {
    std::variant<Group, Start> work;
    /// The bytes of all entries up to here.
    std::uint64_t total_bytes;
    TimePoint given_at;
  };

  // These two need the mutex held.
  [[nodiscard]] TimePoint next_quiet_round() const;
  void run_by(TimePoint time);
  void run_round();
  void perform(Task& task);
  void write(const Group& group);
  void begin(Start& start);
  void save_checkpoint(Start& start);
  std::unique_ptr<File> save(const std::string& name, std::string_view bytes);
  void save_pause(bool paused);

  Disk* disk_;
  Clock::duration sync_interval_;
  Clock::duration quiet_interval_;
  std::size_t kept_checkpoints_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Task> tasks_;
  Status status_;
  std::uint64_t total_bytes_ = 0;
  std::uint64_t safe_bytes_ = 0;
  TimePoint last_round_ = Clock::now();
  TimePoint next_round_ = TimePoint::max();
  /// How many flushes have been asked for, and how many of those are done.
  std::uint64_t flushes_ = 0;
  std::uint64_t flushed_ = 0;

  // Only a round uses these.
  /// Null while the journal is broken.
  std::unique_ptr<File> journal_;
  SegmentEnd end_;
  std::uint64_t reached_ = 0;
  /// One whose checkpoint is still being encoded.
  std::optional<Start> unsaved_;

  /// Last, so that no round outlasts the rest.
  BlockingPool::Job round_;
};

}  // namespace orrery::server
