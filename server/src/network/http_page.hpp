// The web viewer's files, which are built into the binary.
#pragma once

#include <span>
#include <string_view>

namespace orrery::server {

struct PageFile {
  std::string_view path;
  std::string_view type;
  std::span<const unsigned char> bytes;
};

/// There are none if the build had no Node.
std::span<const PageFile> page_files();

inline constexpr std::string_view why_no_page =
    "this server was built without Node.js and npm, so it has no web viewer: install them, and run "
    "./dev build again";

}  // namespace orrery::server
