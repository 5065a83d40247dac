#include "target.hpp"

#include "base/read_file.hpp"

namespace orrery::fuzz {
namespace {

constexpr std::string_view piece_mark = "\n--\n";

}  // namespace

std::string read_test_file(const std::filesystem::path& path) {
  return server::read_file(ORRERY_TESTS_FOLDER / path, "test file", std::size_t{1} << 20);
}

std::string join_pieces(std::span<const std::string> pieces) {
  std::string input;
  for (const std::string& piece : pieces) {
    input.append(piece).append(piece_mark);
  }
  return input;
}

std::vector<std::string_view> split_pieces(std::string_view input) {
  std::vector<std::string_view> pieces;
  while (!input.empty() && pieces.size() < 64) {
    pieces.push_back(input.substr(0, input.find(piece_mark)));
    input.remove_prefix(std::min(input.size(), pieces.back().size() + piece_mark.size()));
  }
  return pieces;
}

}  // namespace orrery::fuzz
