#include "lua/script.hpp"

#include <vector>

namespace orrery::bots {

std::span<const Script> shipped_scripts() {
  static const std::vector<Script> scripts{
#include "scripts.inc"
  };
  return scripts;
}

std::string shipped_script_names() {
  std::string names;
  for (const Script& script : shipped_scripts()) {
    names += (names.empty() ? "" : ", ") + script.name;
  }
  return names;
}

}  // namespace orrery::bots
