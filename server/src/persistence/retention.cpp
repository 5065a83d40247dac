#include "persistence/retention.hpp"

#include <algorithm>

#include "persistence/catalogue.hpp"

namespace orrery::server {

bool remove_unfinished(Disk& disk) {
  const Catalogue catalogue(disk);
  for (const std::string& name : catalogue.unfinished) {
    disk.remove(name);
  }
  return !catalogue.unfinished.empty();
}

// Checkpoints go first, so that none is ever left without its journal.
bool prune(Disk& disk, std::size_t kept) {
  bool removed = remove_unfinished(disk);
  const Catalogue catalogue(disk);
  // Checkpoints of one tick count as one, or a server that fails at each start would erase its
  // past.
  const std::vector<SavePoint>& all = catalogue.checkpoints;
  std::size_t first = all.size();
  for (std::size_t ticks = 0; first > 0; --first) {
    ticks += first == all.size() || all[first].tick != all[first - 1].tick ? 1U : 0U;
    if (ticks > kept) {
      break;
    }
  }
  if (first == all.size()) {
    return removed;
  }
  // So that a start that forgets a higher limit does not empty an archive at once.
  constexpr std::size_t most_at_once = 3;
  const SavePoint oldest = all[std::min(first, most_at_once)];
  for (std::size_t index = 0; index < all.size(); ++index) {
    const bool repeats =
        index > 0 && index + 2 < all.size() && all[index - 1].tick == all[index + 2].tick;
    if (all[index] < oldest || repeats) {
      disk.remove(all[index].checkpoint());
      removed = true;
    }
  }
  for (const SavePoint point : catalogue.journals) {
    if (point < oldest) {
      disk.remove(point.journal());
      removed = true;
    }
  }
  return removed;
}

}  // namespace orrery::server
