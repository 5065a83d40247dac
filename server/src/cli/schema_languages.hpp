// Writes a game's types as source code. Each language has a file of its own.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/schema_model.hpp"

namespace orrery::server {

// Each returns what follows the comment at the top of the file. `scope` has the parts of a
// namespace's name, which are identifiers, and it throws InputError if the language keeps one.
std::string cpp_source(const GameTypes& game, const std::vector<std::string>& scope);
std::string csharp_source(const GameTypes& game, const std::vector<std::string>& scope);
std::string python_source(const GameTypes& game);
std::string typescript_source(const GameTypes& game);

}  // namespace orrery::server
