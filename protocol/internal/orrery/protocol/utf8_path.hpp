// Our file names are UTF-8 everywhere, but Windows would read a plain string in its own code page.
#pragma once

#include <filesystem>
#include <string>

namespace orrery::protocol {

inline std::filesystem::path utf8_path(const std::string& name) {
#ifdef _WIN32
  return std::u8string(name.begin(), name.end());
#else
  return name;
#endif
}

}  // namespace orrery::protocol
