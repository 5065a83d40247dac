#include "runtime/file_watcher.hpp"

#include <filesystem>
#include <utility>

#include "base/input_error.hpp"
#include "base/read_file.hpp"
#include "base/secret.hpp"
#include "runtime/file_stamp.hpp"
#include "scene/assets.hpp"

namespace orrery::server {

std::string sha256_of_file(const std::string& path) try {
  // Reading a pipe could take for ever.
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored)
             ? sha256_hex(read_file(path, "file", max_asset_bytes))
             : "";
} catch (const InputError&) {
  return "";
}

// The file may have been saved since it was loaded, so its first look counts as a touch.
void FileWatcher::add(const std::string& path, const std::string& sha256) {
  files_.try_emplace(path, File{sha256, sha256.empty() ? stamp_of({path}) : ""});
}

bool FileWatcher::look(TimePoint now) {
  bool touched = false;
  for (auto& [path, file] : files_) {
    if (const std::string stamp = stamp_of({path}); std::exchange(file.stamp, stamp) != stamp) {
      file.edited.reset();
      touched = true;
      touched_at_ = now;
    }
  }
  return touched;
}

bool FileWatcher::take_save(TimePoint now) {
  const bool settled = touched_at_ && now - *touched_at_ >= time_to_settle;
  if (settled) {
    touched_at_.reset();
  }
  return settled;
}

std::vector<std::string> FileWatcher::edited() {
  std::vector<std::string> paths;
  for (auto& [path, file] : files_) {
    if (!file.edited.has_value()) {
      file.edited = !file.stamp.empty() && sha256_of_file(path) != file.sha256;
    }
    if (file.edited.value_or(false)) {
      paths.push_back(path);
    }
  }
  return paths;
}

}  // namespace orrery::server
