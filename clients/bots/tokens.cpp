#include "tokens.hpp"

#include <sstream>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>

#include <orrery/protocol/messages.hpp>

namespace orrery::bots {
namespace {

std::vector<std::string> tokens_in(const std::string& text) {
  std::vector<std::string> tokens;
  std::istringstream words(text);
  for (std::string token; words >> token;) {
    if (token.size() > protocol::max_token_bytes) {
      throw std::invalid_argument(
          fmt::format("a token may have at most {} bytes", protocol::max_token_bytes));
    }
    tokens.push_back(token);
  }
  return tokens;
}

}  // namespace

Tokens::Tokens(const std::string& text, client::TokenFile file)
    : tokens_(tokens_in(text)), file_(std::move(file)) {}

std::string Tokens::current_for(std::uint64_t bot) {
  if (const auto text = file_.renewed()) {
    try {
      tokens_ = tokens_in(*text);
    } catch (const std::invalid_argument& problem) {
      fmt::print(stderr, "orrery-bots: the old tokens are kept, because {}\n", problem.what());
    }
  }
  return tokens_.empty() ? "" : tokens_[(bot - 1) % tokens_.size()];
}

}  // namespace orrery::bots
