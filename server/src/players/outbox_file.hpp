// Adds lines to a file from a thread of its own, so that a slow disk or pipe never holds up the
// tick. Each batch is synced. If the file is moved or removed, the next write starts a new one.
#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

namespace orrery::server {

class Log;

class OutboxFile {
 public:
  static constexpr std::size_t max_waiting_bytes = std::size_t{64} << 20;

  /// Throws InputError if it cannot be opened, or std::system_error if that may pass.
  OutboxFile(std::string path, Log& log);
  OutboxFile(const OutboxFile&) = delete;
  OutboxFile& operator=(const OutboxFile&) = delete;
  /// Writes what waits, unless the file is failing.
  ~OutboxFile();

  /// If too much waits, they are dropped, and the log says so.
  void add(const std::string& lines);

 private:
  void run();
  // These two return false, with errno set, if they cannot.
  bool open_path();
  bool write_some(std::string_view lines, std::size_t& done);
  [[nodiscard]] bool was_moved() const;
  void sync();

  std::string path_;
  Log* log_;
  int file_ = -1;
  bool name_synced_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::string waiting_;
  bool dropping_ = false;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace orrery::server
