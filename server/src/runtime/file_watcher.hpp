// Notices that files have been saved. It looks at them by their paths, so it does not matter how
// they are replaced, and it works on file systems that send no notices, such as a container's
// shared folder.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.hpp"

namespace orrery::server {

/// Empty if the file cannot be read.
std::string sha256_of_file(const std::string& path);

class FileWatcher {
 public:
  static constexpr std::chrono::milliseconds interval{100};
  /// A save may be several writes, to several files.
  static constexpr std::chrono::milliseconds time_to_settle{200};

  /// `sha256` is of the contents that are in use. With none, any that the file gets are new. It
  /// does nothing for a file that is watched already.
  void add(const std::string& path, const std::string& sha256);
  [[nodiscard]] std::size_t size() const { return files_.size(); }

  /// Returns whether any file has been touched since the last call.
  bool look(TimePoint now);
  /// True once for each time that the files have been touched, and then left alone.
  bool take_save(TimePoint now);
  /// The last save is to be taken once more.
  void put_back(TimePoint now) { touched_at_ = now; }
  /// Those that do not have the contents that are in use. One that is missing is not among them.
  std::vector<std::string> edited();

 private:
  struct File {
    std::string sha256;
    /// What stat says of it.
    std::string stamp;
    /// Unknown until it has been read with that stamp.
    std::optional<bool> edited{};
  };

  std::map<std::string, File> files_;
  std::optional<TimePoint> touched_at_;
};

}  // namespace orrery::server
