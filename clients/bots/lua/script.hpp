// A script's text, from a file or from those that are built into the program.
#pragma once

#include <span>
#include <string>

namespace orrery::bots {

struct Script {
  /// As the user gave it.
  std::string name;
  std::string text;
};

/// The first is the default.
std::span<const Script> shipped_scripts();
/// With commas between.
std::string shipped_script_names();

}  // namespace orrery::bots
