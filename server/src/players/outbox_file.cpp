#include "players/outbox_file.hpp"

#include <cerrno>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "base/input_error.hpp"
#include "base/log.hpp"

namespace orrery::server {

OutboxFile::OutboxFile(std::string path, Log& log)
    : path_(std::move(path)),
      log_(&log),
      file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NONBLOCK, 0666)) {
  if (file_ < 0) {
    throw InputError(path_ + ": cannot open the outbox: " + std::generic_category().message(errno));
  }
  thread_ = std::thread([this] { run(); });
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
    if (writing.empty()) {
      writing.swap(waiting_);
    }
    if (writing.empty() || (closing_ && failing)) {
      return;
    }
    lock.unlock();
    pollfd writable{file_, POLLOUT, 0};
    poll(&writable, 1, patience.count());
    const ssize_t written = write(file_, writing.data(), writing.size());
    if (!std::exchange(failing, written < 0) && failing) {
      log_->warn(path_ + ": cannot write the outbox: " + std::generic_category().message(errno));
    }
    writing.erase(0, failing ? 0 : static_cast<std::size_t>(written));
    lock.lock();
    if (failing) {
      changed_.wait_for(lock, patience, [this] { return closing_; });
    }
  }
}

}  // namespace orrery::server
