// The folders of the worlds that an admin has added. Each is a data directory of its own, inside
// the first world's, which the caller must hold unless it only reads. Each call may throw
// std::system_error.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

namespace orrery::server {

class AddedWorlds {
 public:
  explicit AddedWorlds(std::filesystem::path directory) : directory_(std::move(directory)) {}

  [[nodiscard]] std::string folder_of(const std::string& name) const;
  /// Of all that is where the worlds are, in order.
  [[nodiscard]] std::vector<std::string> names() const;

  /// Removes the folder if it has only what comes before a first checkpoint. Such a world never
  /// ran, and nobody was told that it was there. Returns whether the folder is now gone.
  [[nodiscard]] bool discard_if_unsaved(const std::string& name) const;

  /// Moves a world's files, for good, to where no start will find them, and returns that place.
  [[nodiscard]] std::string set_aside(const std::string& name) const;

  /// The same for a world that has ended by itself, of which only the `kept` newest stay. It
  /// returns nothing if that is 0.
  [[nodiscard]] std::string keep_finished(const std::string& name, std::size_t kept) const;

  /// Prunes each down to `kept` checkpoints. None may be open. Returns whether anything went.
  [[nodiscard]] bool make_room(std::size_t kept) const;

  /// Copies what a world needs to go on from its last tick. It may be running. Returns false if
  /// there is no world in that folder.
  [[nodiscard]] bool copy(const std::string& name, const AddedWorlds& target) const;

 private:
  std::filesystem::path directory_;
};

}  // namespace orrery::server
