// The files of server/skeleton, which the build puts into the program. That folder is a working
// project, called my-game, so that it is formatted, linted and compiled like any other code.
#pragma once

#include <string_view>
#include <vector>

namespace orrery::server {

struct SkeletonFile {
  std::string_view name;
  std::string_view text;
};

std::vector<SkeletonFile> skeleton_files();

}  // namespace orrery::server
