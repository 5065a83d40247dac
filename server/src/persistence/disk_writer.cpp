#include "persistence/disk_writer.hpp"

#include <utility>

namespace orrery::server {

DiskWriter::DiskWriter(Disk& disk, SegmentEnd last, Clock::duration sync_interval,
                       std::size_t kept_checkpoints)
    : disk_(&disk),
      sync_interval_(sync_interval),
      kept_checkpoints_(kept_checkpoints),
      end_(last),
      thread_([this] { run(); }) {}

DiskWriter::~DiskWriter() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  thread_.join();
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
}

void DiskWriter::flush() {
  std::unique_lock lock(mutex_);
  flushing_ = true;
  changed_.notify_all();
  changed_.wait(lock, [this] { return !flushing_; });
}

DiskWriter::Status DiskWriter::status() const {
  const std::scoped_lock lock(mutex_);
  Status status = status_;
  status.unsafe_bytes = total_bytes_ - safe_bytes_;
  return status;
}

void DiskWriter::run() {
  TimePoint due = Clock::now();
  for (bool last = false; !last;) {
    std::unique_lock lock(mutex_);
    changed_.wait_until(lock, due + sync_interval_, [this] { return flushing_ || closing_; });
    due = Clock::now();
    last = closing_;
    const bool thorough = flushing_ || closing_;
    std::deque<Task> tasks = std::exchange(tasks_, {});
    lock.unlock();

    for (; !tasks.empty(); tasks.pop_front()) {
      perform(tasks.front());
    }
    if (unsaved_ && (thorough || unsaved_->checkpoint.wait_for(Clock::duration{}) ==
                                     std::future_status::ready)) {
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
      status_.waiting_since =
          tasks_.empty() ? std::nullopt : std::optional(tasks_.front().given_at);
    }
    flushing_ = flushing_ && !thorough;
    changed_.notify_all();
  }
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
  journal_ = put_in_place(start.header.start.journal(), header);
  end_ = {start.header.start.serial, header.size()};
  reached_ = start.header.start.tick;
  if (!start.afresh) {
    unsaved_ = std::move(start);
  }
}

void DiskWriter::save_checkpoint(Start& start) {
  put_in_place(start.header.start.checkpoint(), start.checkpoint.get());
  prune();
}

std::unique_ptr<File> DiskWriter::put_in_place(const std::string& name, std::string_view bytes) {
  const std::string unfinished = name + std::string(unfinished_suffix);
  std::unique_ptr<File> file = disk_->create(unfinished);
  try {
    file->append(bytes);
    file->sync();
    disk_->rename(unfinished, name);
  } catch (const std::system_error&) {
    // On a full disk it would be in the way. If this fails too, the next pruning removes it.
    try {
      disk_->remove(unfinished);
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
    }
    throw;
  }
  disk_->sync();
  return file;
}

// Checkpoints go first, so that none is ever left without its journal.
void DiskWriter::prune() {
  const Catalogue catalogue(*disk_);
  for (const std::string& name : catalogue.unfinished) {
    disk_->remove(name);
  }
  // Checkpoints of one tick count as one, or a server that fails at each start would erase its
  // past.
  const std::vector<SavePoint>& all = catalogue.checkpoints;
  std::size_t first = all.size();
  for (std::size_t ticks = 0; first > 0; --first) {
    ticks += first == all.size() || all[first].tick != all[first - 1].tick ? 1U : 0U;
    if (ticks > kept_checkpoints_) {
      break;
    }
  }
  if (first == all.size()) {
    return;
  }
  // So that a start that forgets a higher limit does not empty an archive at once.
  constexpr std::size_t most_at_once = 3;
  const SavePoint oldest = all[std::min(first, most_at_once)];
  for (std::size_t index = 0; index < all.size(); ++index) {
    const bool repeats =
        index > 0 && index + 2 < all.size() && all[index - 1].tick == all[index + 2].tick;
    if (all[index] < oldest || repeats) {
      disk_->remove(all[index].checkpoint());
    }
  }
  for (const SavePoint point : catalogue.journals) {
    if (point < oldest) {
      disk_->remove(point.journal());
    }
  }
}

}  // namespace orrery::server
