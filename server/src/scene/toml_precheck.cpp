// The parser limits how deeply brackets nest, but each dot of a key is a level too, and it does not
// count those. So this finds the dots that are outside strings and comments.
#include "scene/toml_precheck.hpp"

#include <algorithm>

#include "base/input_error.hpp"

namespace orrery::server {
namespace {

constexpr int max_key_parts = 16;

// The length of the string that the text starts with.
std::size_t string_length(std::string_view text) {
  const char quote = text.front();
  const std::string_view closer = text.substr(0, text.starts_with(std::string(3, quote)) ? 3 : 1);
  std::size_t end = closer.size();
  while (end < text.size() && !text.substr(end).starts_with(closer)) {
    end += quote == '"' && text[end] == '\\' ? 2U : 1U;
  }
  // A multi-line string may end with quotes of its own, just before its closing three.
  return closer.size() == 3 ? text.find_first_not_of(quote, end) : end + 1;
}

std::size_t token_length(std::string_view text) {
  if (text.front() == '#') {
    return text.find('\n');
  }
  return text.front() == '"' || text.front() == '\'' ? string_length(text) : 1;
}

}  // namespace

void precheck_toml(const SceneSource& source) {
  const std::string_view text = source.text;
  const auto fail = [&](std::size_t offset, const std::string& problem) {
    const std::string_view before = text.substr(0, offset);
    const std::size_t line_start = before.rfind('\n') + 1;
    throw InputError(source.origin + ":" + std::to_string(std::ranges::count(before, '\n') + 1) +
                     ":" + std::to_string(offset - line_start + 1) + ": " + problem);
  };
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    fail(0, "the file is UTF-16: save it as UTF-8");
  }
  int parts = 1;
  for (std::string_view rest = text; !rest.empty();
       rest.remove_prefix(std::min(token_length(rest), rest.size()))) {
    if (rest.front() == '=' || rest.front() == ',' || rest.front() == '\n') {
      parts = 1;
    } else if (rest.front() == '.' && ++parts > max_key_parts) {
      fail(text.size() - rest.size(),
           "a key may have at most " + std::to_string(max_key_parts) + " parts");
    }
  }
}

}  // namespace orrery::server
