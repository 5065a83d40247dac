// Adds lines to a file from a thread of its own, so that a slow disk or pipe never holds up the
// tick.
#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace orrery::server {

class Log;

class OutboxFile {
 public:
  static constexpr std::size_t max_waiting_bytes = std::size_t{64} << 20;

  /// Throws InputError if it cannot be opened.
  OutboxFile(std::string path, Log& log);
  OutboxFile(const OutboxFile&) = delete;
  OutboxFile& operator=(const OutboxFile&) = delete;
  /// Writes what waits, unless the file is failing.
  ~OutboxFile();

  /// If too much waits, they are dropped, and the log says so.
  void add(const std::string& lines);

 private:
  void run();

  std::string path_;
  Log* log_;
  int file_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::string waiting_;
  bool dropping_ = false;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace orrery::server
