// Reads the Moving AI Lab's map format: a header, the word "map", and a line for each row.
#include <charconv>
#include <string>
#include <string_view>

#include <orrery/ecs/error.hpp>
#include <orrery/navigation/ground.hpp>

namespace orrery::navigation {
namespace {

class MapLines {
 public:
  explicit MapLines(std::string_view text) : rest_(text) {}

  /// Moves to the next line that is not blank, and gives it without the space around it. It is
  /// empty at the end.
  std::string_view next() {
    std::string_view line;
    while (line.empty() && !rest_.empty()) {
      ++number_;
      line = rest_.substr(0, rest_.find_first_of("\r\n"));
      rest_.remove_prefix(line.size());
      rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest_.size(), 1));
      line = trimmed(line);
    }
    return line;
  }

  static std::string_view trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    return text.substr(0, text.find_last_not_of(" \t") + 1);
  }

  [[noreturn]] void refuse(const std::string& why) const {
    throw Error("line " + std::to_string(std::max<std::size_t>(number_, 1)) + ": " + why);
  }

 private:
  std::string_view rest_;
  std::size_t number_ = 0;
};

int read_side(const MapLines& lines, std::string_view name, std::string_view text) {
  int side = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), side);
  if (error != std::errc{} || end != text.end() || side < 1 || side > NavGrid::max_side) {
    lines.refuse("the " + std::string(name) + " must be a whole number from 1 to " +
                 std::to_string(NavGrid::max_side));
  }
  return side;
}

void read_header(MapLines& lines, GridMap& map) {
  for (std::string_view line = lines.next(); line != "map"; line = lines.next()) {
    const std::string_view name = line.substr(0, line.find_first_of(" \t"));
    if (name == "height" || name == "width") {
      int& side = name == "height" ? map.rows : map.columns;
      if (side != 0) {
        lines.refuse("the " + std::string(name) + " is given twice");
      }
      side = read_side(lines, name, MapLines::trimmed(line.substr(name.size())));
    } else if (name != "type") {
      lines.refuse("a map starts with the lines 'type octile', 'height N', 'width N' and 'map'");
    }
  }
  if (map.rows == 0 || map.columns == 0) {
    lines.refuse("the height and the width must come before 'map'");
  }
}

void read_row(const MapLines& lines, std::string_view line, GridMap& map) {
  const std::size_t odd = line.find_first_not_of(".GS@OTW");
  if (odd != std::string_view::npos) {
    const bool printable = line[odd] >= ' ' && line[odd] <= '~';
    lines.refuse("column " + std::to_string(odd + 1) + " has " +
                 (printable ? std::string{'\'', line[odd], '\''} : "a character") +
                 ", which is no terrain. These can be walked: . G S, and these cannot: @ O T W");
  }
  if (line.size() != static_cast<std::size_t>(map.columns)) {
    lines.refuse("the row has " + std::to_string(line.size()) + " cells, but the width is " +
                 std::to_string(map.columns));
  }
  for (const char terrain : line) {
    map.walkable.push_back(terrain == '.' || terrain == 'G' || terrain == 'S');
  }
}

}  // namespace

GridMap::GridMap(std::span<const std::byte> bytes) {
  std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  if (text.substr(0, 4).find('\0') != std::string_view::npos) {
    throw Error("line 1: it is UTF-16 or is not text. Save it as UTF-8");
  }
  text.remove_prefix(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
  MapLines lines(text);
  read_header(lines, *this);
  for (int row = 0; row < rows; ++row) {
    const std::string_view line = lines.next();
    if (line.empty()) {
      lines.refuse("the map ends after " + std::to_string(row) + " rows, but the height is " +
                   std::to_string(rows));
    }
    read_row(lines, line, *this);
  }
  if (!lines.next().empty()) {
    lines.refuse("there are more rows than the height, which is " + std::to_string(rows));
  }
}

}  // namespace orrery::navigation
