#include "players/outbox_file.hpp"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/input_error.hpp"
#include "base/log.hpp"

namespace orrery::server {
namespace {

constexpr std::chrono::milliseconds outbox_patience{1000};

// As after a crash or a full disk. The next event must not be joined to what is left of the last.
bool ends_within_a_line(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) {
    return false;
  }
  char last = '\n';
  std::ifstream(path, std::ios::binary).seekg(-1, std::ios::end).get(last);
  return last != '\n';
}

}  // namespace

OutboxFile::OutboxFile(std::string path, Log& log) : path_(std::move(path)), log_(&log) {
  if (!open_path()) {
    const int cause = errno;
    const std::system_error error(cause, std::generic_category(),
                                  path_ + ": cannot open the outbox");
    if (cause == ENOSPC || cause == EDQUOT || cause == EMFILE || cause == ENFILE) {
      throw std::system_error(error);
    }
    throw InputError(error.what());
  }
  waiting_ = ends_within_a_line(path_) ? "\n" : "";
  thread_ = std::thread([this] { run(); });
}

bool OutboxFile::open_path() {
  const int file =
      open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NONBLOCK, 0666);
  if (file < 0) {
    return false;
  }
  if (file_ >= 0) {
    close(file_);
  }
  file_ = file;
  name_synced_ = false;
  return true;
}

bool OutboxFile::was_moved() const {
  struct stat own{};
  struct stat named{};
  return fstat(file_, &own) == 0 && S_ISREG(own.st_mode) &&
         (stat(path_.c_str(), &named) != 0 || named.st_ino != own.st_ino ||
          named.st_dev != own.st_dev);
}

// A pipe or a terminal cannot be synced, and need not be.
void OutboxFile::sync() {
  if (fdatasync(file_) != 0 && errno != EINVAL && errno != EROFS) {
    log_->warn(path_ + ": cannot sync the outbox: " + std::generic_category().message(errno));
  }
  if (!name_synced_) {
    const std::filesystem::path folder = std::filesystem::path(path_).replace_filename(".");
    if (const int descriptor = open(folder.c_str(), O_DIRECTORY | O_CLOEXEC); descriptor >= 0) {
      name_synced_ = fsync(descriptor) == 0;
      close(descriptor);
    }
  }
}

OutboxFile::~OutboxFile() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  changed_.notify_one();
  thread_.join();
  close(file_);
}

void OutboxFile::add(const std::string& lines) {
  const std::scoped_lock lock(mutex_);
  const bool full = waiting_.size() > max_waiting_bytes;
  if (!std::exchange(dropping_, full) && full) {
    log_->warn(path_ + ": the outbox is too far behind, so events are being dropped");
  }
  waiting_ += full ? "" : lines;
  changed_.notify_one();
}

bool OutboxFile::write_some(std::string_view lines, std::size_t& done) {
  if (was_moved()) {
    if (!open_path()) {
      return false;
    }
    // The new file gets the whole of a line that the old one has a part of.
    done = lines.substr(0, done).rfind('\n') + 1;
  }
  pollfd writable{file_, POLLOUT, 0};
  poll(&writable, 1, outbox_patience.count());
  const ssize_t written = write(file_, lines.data() + done, lines.size() - done);
  done += written < 0 ? 0 : static_cast<std::size_t>(written);
  return written >= 0;
}

void OutboxFile::run() {
  std::string writing;
  std::size_t done = 0;
  bool failing = false;
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return closing_ || !writing.empty() || !waiting_.empty(); });
    if (writing.empty()) {
      writing.swap(waiting_);
    }
    if (writing.empty()) {
      return;
    }
    const bool last_try = closing_;
    lock.unlock();
    const bool failed = !write_some(writing, done);
    if (!std::exchange(failing, failed) && failed) {
      log_->warn(path_ + ": cannot write the outbox: " + std::generic_category().message(errno));
    }
    if (done == writing.size()) {
      writing.clear();
      done = 0;
      sync();
    }
    lock.lock();
    if (failed && last_try) {
      const auto lost = std::ranges::count(writing.substr(done) + waiting_, '\n');
      log_->error(path_ + ": " + std::to_string(lost) + " events were never written, and are lost");
      return;
    }
    if (failed) {
      changed_.wait_for(lock, outbox_patience, [this] { return closing_; });
    }
  }
}

}  // namespace orrery::server
