#include "persistence/disk_writer.hpp"

#include <algorithm>
#include <utility>

#include "persistence/retention.hpp"

namespace orrery::server {

namespace {

Clock::duration quiet_interval_for(Clock::duration sync_interval) {
  const Clock::duration longest = std::chrono::seconds(1);
  return std::max(sync_interval, std::min(20 * sync_interval, longest));
}

}  // namespace

DiskWriter::DiskWriter(Disk& disk, BlockingPool& pool, SegmentEnd last,
                       Clock::duration sync_interval, std::size_t kept_checkpoints)
    : disk_(&disk),
      sync_interval_(sync_interval),
      quiet_interval_(quiet_interval_for(sync_interval)),
      kept_checkpoints_(kept_checkpoints),
      end_(last),
      round_(pool, [this] { run_round(); }) {}

DiskWriter::~DiskWriter() { flush(); }

void DiskWriter::run_by(TimePoint time) {
  if (time < next_round_) {
    next_round_ = time;
    round_.run_at(time);
  }
}

// Worlds that sync at the same moment share the threads' waking and the file system's commit.
TimePoint DiskWriter::next_quiet_round() const {
  const TimePoint latest = last_round_ + quiet_interval_;
  return std::max(latest - (latest.time_since_epoch() % (quiet_interval_ / 20)),
                  last_round_ + sync_interval_);
}

void DiskWriter::append(const Group& group, TimePoint now) {
  const std::scoped_lock lock(mutex_);
  if (tasks_.empty() || !std::holds_alternative<Group>(tasks_.back().work)) {
    tasks_.push_back({Group{}, 0, now});
  }
  auto& waiting = std::get<Group>(tasks_.back().work);
  waiting.reached = group.reached;
  waiting.hashes.insert(waiting.hashes.end(), group.hashes.begin(), group.hashes.end());
  waiting.entries += group.entries;
  total_bytes_ += group.entries.size();
  tasks_.back().total_bytes = total_bytes_;
  status_.queued_bytes += group.entries.size();
  status_.waiting_since = status_.waiting_since.value_or(now);
  run_by(group.entries.empty() ? next_quiet_round() : last_round_ + sync_interval_);
}

void DiskWriter::hurry() {
  const std::scoped_lock lock(mutex_);
  if (!tasks_.empty()) {
    run_by(last_round_ + sync_interval_);
  }
}

void DiskWriter::skip(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  total_bytes_ += bytes;
}

void DiskWriter::start(SegmentHeader header, std::future<std::string> checkpoint, bool afresh) {
  const std::scoped_lock lock(mutex_);
  tasks_.push_back(
      {Start{std::move(header), std::move(checkpoint), afresh}, total_bytes_, Clock::now()});
  status_.saving = true;
  run_by(last_round_ + sync_interval_);
}

void DiskWriter::set_paused(bool paused) {
  const std::scoped_lock lock(mutex_);
  status_.unsaved_pause = paused;
  run_by(last_round_);
}

void DiskWriter::flush() {
  std::unique_lock lock(mutex_);
  const std::uint64_t own = ++flushes_;
  run_by(last_round_);
  changed_.wait(lock, [&] { return flushed_ >= own; });
}

DiskWriter::Status DiskWriter::status() const {
  const std::scoped_lock lock(mutex_);
  Status status = status_;
  status.unsafe_bytes = total_bytes_ - safe_bytes_;
  return status;
}

void DiskWriter::run_round() {
  std::unique_lock lock(mutex_);
  last_round_ = Clock::now();
  next_round_ = TimePoint::max();
  const std::optional<bool> paused = status_.unsaved_pause;
  const std::uint64_t flushes = flushes_;
  const bool thorough = flushes != flushed_;
  std::deque<Task> tasks = std::exchange(tasks_, {});
  lock.unlock();

  for (; !tasks.empty(); tasks.pop_front()) {
    perform(tasks.front());
  }
  if (paused) {
    save_pause(*paused);
  }
  if (unsaved_ &&
      (thorough || unsaved_->checkpoint.wait_for(Clock::duration{}) == std::future_status::ready)) {
    std::string failure;
    try {
      save_checkpoint(*unsaved_);
    } catch (const std::exception& error) {
      failure = error.what();
    }
    unsaved_.reset();
    const std::scoped_lock guard(mutex_);
    status_.checkpoint_failure = failure;
    status_.saving = false;
  }

  lock.lock();
  if (journal_) {
    status_.waiting_since = tasks_.empty() ? std::nullopt : std::optional(tasks_.front().given_at);
  }
  if (unsaved_ || status_.unsaved_pause) {
    run_by(last_round_ + sync_interval_);
  }
  flushed_ = flushes;
  changed_.notify_all();
}

void DiskWriter::perform(Task& task) {
  const Group* group = std::get_if<Group>(&task.work);
  std::string failure;
  try {
    group != nullptr ? write(*group) : begin(std::get<Start>(task.work));
  } catch (const std::exception& error) {
    failure = error.what();
    journal_.reset();
    end_ = {};
  }
  const std::scoped_lock lock(mutex_);
  status_.queued_bytes -= group != nullptr ? group->entries.size() : 0;
  status_.saving = group != nullptr ? status_.saving : unsaved_.has_value();
  if (journal_) {
    status_.durable_tick = reached_;
    safe_bytes_ = task.total_bytes;
    status_.journal_failure.clear();
    if (group == nullptr && !unsaved_) {
      status_.checkpoint_failure.clear();
    }
  } else if (!failure.empty()) {
    status_.journal_failure = failure;
  }
}

void DiskWriter::write(const Group& group) {
  if (!journal_ || (group.reached == reached_ && group.hashes.empty() && group.entries.empty())) {
    return;
  }
  const std::string block = encode_group(group, end_.bytes);
  journal_->append(block);
  journal_->sync();
  end_.bytes += block.size();
  reached_ = group.reached;
}

// A segment that follows on from the last is of use without its checkpoint, so it need not wait.
void DiskWriter::begin(Start& start) {
  if (start.afresh) {
    end_ = {};
    save_checkpoint(start);
  } else if (end_.serial == 0) {
    return;
  }
  start.header.follows = end_;
  const std::string header = encode_segment_header(start.header);
  journal_ = save(start.header.start.journal(), header);
  end_ = {start.header.start.serial, header.size()};
  reached_ = start.header.start.tick;
  if (!start.afresh) {
    unsaved_ = std::move(start);
  }
}

void DiskWriter::save_checkpoint(Start& start) {
  save(start.header.start.checkpoint(), start.checkpoint.get());
  prune(*disk_, kept_checkpoints_);
}

// On a full disk, the checkpoints that the next one would displace go first.
std::unique_ptr<File> DiskWriter::save(const std::string& name, std::string_view bytes) {
  std::unique_ptr<File> file;
  while (!file) {
    try {
      file = put_in_place(*disk_, name, bytes);
    } catch (const std::system_error& error) {
      if (!is_out_of_room(error) || !prune(*disk_, kept_checkpoints_ - 1)) {
        const std::scoped_lock lock(mutex_);
        status_.out_of_room = is_out_of_room(error);
        throw;
      }
    }
  }
  disk_->sync();
  return file;
}

void DiskWriter::save_pause(bool paused) {
  std::string failure;
  try {
    if (paused) {
      disk_->create(std::string(paused_file));
    } else if (Catalogue(*disk_).paused) {
      disk_->remove(std::string(paused_file));
    }
    disk_->sync();
  } catch (const std::system_error& error) {
    failure = error.what();
  }
  const std::scoped_lock lock(mutex_);
  status_.pause_failure = failure;
  if (failure.empty() && status_.unsaved_pause == paused) {
    status_.unsaved_pause.reset();
  }
}

}  // namespace orrery::server
