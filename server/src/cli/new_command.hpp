// The `new` command, which starts a game's project from the skeleton.
#pragma once

#include <string>

namespace orrery::server {

/// Makes the folder `name` in the working directory, whole or not at all, and returns what to tell
/// the user. Throws InputError if the name will not do, or something has it already.
std::string make_project(const std::string& name);

}  // namespace orrery::server
