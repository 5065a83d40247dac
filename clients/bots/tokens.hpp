// The join tokens of a run, which the bots take in turn. Each thread has a copy.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "token_file.hpp"

namespace orrery::bots {

class Tokens {
 public:
  Tokens() = default;
  /// The text has one on each line. Throws std::invalid_argument if one is too long.
  Tokens(const std::string& text, client::TokenFile file);

  /// Bots count from 1. It is empty if the run has none.
  std::string current_for(std::uint64_t bot);

 private:
  std::vector<std::string> tokens_;
  client::TokenFile file_;
};

}  // namespace orrery::bots
