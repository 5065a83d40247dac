#include "players/outbox_file.hpp"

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

void OutboxFile::follow_rotation() {
  struct stat own{};
  struct stat named{};
  if (fstat(file_, &own) == 0 && S_ISREG(own.st_mode) &&
      (stat(path_.c_str(), &named) != 0 || named.st_ino != own.st_ino ||
       named.st_dev != own.st_dev) &&
      !open_path()) {
    log_->warn(path_ + ": cannot open the outbox again, so the old file is still used: " +
               std::generic_category().message(errno));
  }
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

void OutboxFile::run() {
  constexpr std::chrono::milliseconds patience{1000};
  std::string writing;
  bool failing = false;
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return closing_ || !writing.empty() || !waiting_.empty(); });
    const bool new_batch = writing.empty();
    if (new_batch) {
      writing.swap(waiting_);
    }
    if (writing.empty() || (closing_ && failing)) {
      return;
    }
    lock.unlock();
    if (new_batch) {
      follow_rotation();
    }
    pollfd writable{file_, POLLOUT, 0};
    poll(&writable, 1, patience.count());
    const ssize_t written = write(file_, writing.data(), writing.size());
    if (!std::exchange(failing, written < 0) && failing) {
      log_->warn(path_ + ": cannot write the outbox: " + std::generic_category().message(errno));
    }
    writing.erase(0, failing ? 0 : static_cast<std::size_t>(written));
    if (writing.empty()) {
      sync();
    }
    lock.lock();
    if (failing) {
      changed_.wait_for(lock, patience, [this] { return closing_; });
    }
  }
}

}  // namespace orrery::server
