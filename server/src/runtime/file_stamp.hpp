// What can be told of a file without reading it.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <string>

#include <fmt/format.h>
#include <sys/stat.h>

namespace orrery::server {

/// It differs once any of the files has been written or replaced, and is empty if none is there. It
/// follows links, which is how Kubernetes and certbot swap files.
inline std::string stamp_of(std::initializer_list<std::string> files) {
  std::string stamp;
  for (const std::string& file : files) {
    if (struct stat status{}; stat(file.c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
      stamp += fmt::format("{} {} {}.{};", status.st_ino, status.st_size, status.st_ctim.tv_sec,
                           status.st_ctim.tv_nsec);
    }
  }
  return stamp;
}

/// What came from a pipe cannot be read twice, and trying could wait for ever.
inline bool is_pipe(const std::string& file) {
  std::error_code ignored;
  return std::filesystem::is_other(file, ignored);
}

}  // namespace orrery::server
