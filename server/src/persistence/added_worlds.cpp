#include "persistence/added_worlds.hpp"

#include <algorithm>

#include <fmt/chrono.h>

#include "base/secret.hpp"
#include "persistence/catalogue.hpp"
#include "persistence/retention.hpp"

namespace orrery::server {
namespace {

constexpr std::string_view worlds_folder = "worlds";
constexpr std::string_view removed_folder = "removed";
constexpr std::string_view finished_folder = "finished";

std::string dated(const std::string& name) {
  return fmt::format("{}-{:%Y%m%dT%H%M%SZ}-{}", name, fmt::gmtime(std::time(nullptr)),
                     random_hex(2));
}

}  // namespace

std::string AddedWorlds::folder_of(const std::string& name) const {
  return (directory_ / worlds_folder / name).string();
}

std::vector<std::string> AddedWorlds::names() const {
  std::vector<std::string> names;
  if (const std::filesystem::path all = directory_ / worlds_folder; is_directory(all)) {
    names = look_at_directory(all)->list();
  }
  std::ranges::sort(names);
  return names;
}

bool AddedWorlds::discard_if_unsaved(const std::string& name) const {
  const std::filesystem::path folder = folder_of(name);
  if (!is_directory(folder)) {
    return !exists(folder);
  }
  const std::unique_ptr<Disk> disk = look_at_directory(folder);
  const std::vector<std::string> unfinished = Catalogue(*disk).unfinished;
  const std::vector<std::string> files = disk->list();
  if (!std::ranges::all_of(files, [&](const std::string& file) {
        return file == lock_file || std::ranges::count(unfinished, file) != 0;
      })) {
    return false;
  }
  for (const std::string& file : files) {
    disk->remove(file);
  }
  std::filesystem::remove(folder);
  return true;
}

std::string AddedWorlds::set_aside(const std::string& name) const {
  const std::filesystem::path target = directory_ / removed_folder / dated(name);
  move_directory(folder_of(name), target);
  return target.string();
}

std::string AddedWorlds::keep_finished(const std::string& name, std::size_t kept) const {
  const std::filesystem::path all = directory_ / finished_folder;
  const std::filesystem::path target = all / dated(name);
  move_directory(folder_of(name), target);
  // Its last write was its last checkpoint. What an operator has put there under another name
  // stays.
  std::vector<std::pair<std::filesystem::file_time_type, std::filesystem::path>> older;
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(all)) {
    const std::string own = entry.path().filename().string();
    if (entry.path() != target && own.size() > 6 && own.compare(own.size() - 6, 2, "Z-") == 0) {
      older.emplace_back(entry.last_write_time(), entry.path());
    }
  }
  std::ranges::sort(older);
  older.emplace_back(std::filesystem::file_time_type(), target);
  for (std::size_t index = 0; index + kept < older.size(); ++index) {
    std::filesystem::remove_all(older[index].second);
  }
  return kept != 0 ? target.string() : "";
}

bool AddedWorlds::make_room(std::size_t kept) const {
  bool made = false;
  for (const std::string& name : names()) {
    if (std::filesystem::is_directory(folder_of(name))) {
      const std::unique_ptr<Disk> disk = look_at_directory(folder_of(name));
      while (prune(*disk, kept)) {
        made = true;
      }
    }
  }
  return made;
}

bool AddedWorlds::copy(const std::string& name, const AddedWorlds& target) const {
  if (!std::filesystem::is_directory(folder_of(name))) {
    return false;
  }
  const std::unique_ptr<Disk> from = look_at_directory(folder_of(name));
  const Catalogue catalogue(*from);
  if (catalogue.checkpoints.empty()) {
    return false;
  }
  // The one before the newest is there to fall back on.
  const std::vector<SavePoint>& checkpoints = catalogue.checkpoints;
  const SavePoint oldest = checkpoints[std::max<std::size_t>(checkpoints.size(), 2) - 2];
  std::vector<std::string> files;
  for (const SavePoint point : catalogue.journals) {
    if (point >= oldest) {
      files.push_back(point.journal());
    }
  }
  for (const SavePoint point : checkpoints) {
    if (point >= oldest) {
      files.push_back(point.checkpoint());
    }
  }
  if (catalogue.paused) {
    files.emplace_back(paused_file);
  }

  const std::unique_ptr<Disk> to = hold_directory(target.folder_of(name));
  for (const std::string& file : files) {
    put_in_place(*to, file, from->read(file));
  }
  to->sync();
  return true;
}

}  // namespace orrery::server
