// Everything that persistence asks of a file system, for one directory. Tests put a disk that fails
// in its place. Each call throws std::system_error, which names the file and the cause.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace orrery::server {

/// A file has this after its name until it is whole.
inline constexpr std::string_view unfinished_suffix = ".tmp";
/// It is empty, and is locked by the server that holds the directory.
inline constexpr std::string_view lock_file = "lock";

class File {
 public:
  File() = default;
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  virtual ~File() = default;

  /// If it fails, some of the bytes may have been written.
  virtual void append(std::string_view bytes) = 0;
  virtual void sync() = 0;
};

/// One thread uses it at a time.
class Disk {
 public:
  Disk() = default;
  Disk(const Disk&) = delete;
  Disk& operator=(const Disk&) = delete;
  virtual ~Disk() = default;

  /// For messages.
  [[nodiscard]] virtual std::string path() const = 0;
  virtual std::vector<std::string> list() = 0;
  virtual std::string read(const std::string& name) = 0;

  /// Empties the file if it exists.
  virtual std::unique_ptr<File> create(const std::string& name) = 0;
  /// The file is synced too.
  virtual void truncate(const std::string& name, std::uint64_t size) = 0;
  virtual void rename(const std::string& from, const std::string& to) = 0;
  virtual void remove(const std::string& name) = 0;
  /// Makes the names last.
  virtual void sync() = 0;
};

/// Whether removing files might help.
bool is_out_of_room(const std::system_error& error);

/// Writes and syncs a file under another name, and then gives it its own. The directory is yet to
/// be synced.
std::unique_ptr<File> put_in_place(Disk& disk, const std::string& name, std::string_view bytes);

/// Makes the directory if need be, and keeps other servers out of it while the result lives.
std::unique_ptr<Disk> hold_directory(const std::string& path);

/// Takes no lock. A server that holds the directory does not mind it being read.
std::unique_ptr<Disk> look_at_directory(const std::string& path);

/// Makes the folder that is to have it if need be. Once this returns, a power cut will not undo it.
void move_directory(const std::string& from, const std::string& to);

}  // namespace orrery::server
