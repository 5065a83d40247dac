#include "persistence/catalogue.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

namespace orrery::server {
namespace {

SavePoint point_in(const std::string& name) {
  SavePoint point;
  const char* end = name.data() + name.size();
  if (const char* dash = std::from_chars(name.data(), end, point.serial).ptr; dash != end) {
    std::from_chars(dash + 1, end, point.tick);
  }
  return point;
}

}  // namespace

std::string SavePoint::checkpoint() const {
  return fmt::format("{:08}-{}.checkpoint", serial, tick);
}

std::string SavePoint::journal() const { return fmt::format("{:08}-{}.journal", serial, tick); }

Catalogue::Catalogue(Disk& disk) {
  for (const std::string& name : disk.list()) {
    paused = paused || name == paused_file;
    const SavePoint point = point_in(name);
    if (name == point.checkpoint().append(unfinished_suffix) ||
        name == point.journal().append(unfinished_suffix)) {
      unfinished.push_back(name);
      continue;
    }
    if (name == point.checkpoint()) {
      checkpoints.push_back(point);
    } else if (name == point.journal()) {
      journals.push_back(point);
    } else if (name != point.checkpoint().append(corrupt_suffix)) {
      continue;
    }
    last_serial = std::max(last_serial, point.serial);
  }
  std::ranges::sort(checkpoints);
  std::ranges::sort(journals);
}

}  // namespace orrery::server
