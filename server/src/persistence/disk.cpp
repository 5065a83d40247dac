#include "persistence/disk.hpp"

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <span>
#include <system_error>

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace orrery::server {
namespace {

namespace fs = std::filesystem;

template <class Result>
Result checked(Result result, const char* action, const fs::path& path) {
  if (result < 0) {
    const int cause = errno;
    throw std::system_error(cause, std::generic_category(),
                            std::string("cannot ") + action + " " + path.string());
  }
  return result;
}

class PosixFile final : public File {
 public:
  // Saves hold what players sent, so they are private.
  PosixFile(fs::path path, int flags)
      : path_(std::move(path)),
        descriptor_(checked(::open(path_.c_str(), flags | O_CLOEXEC, 0600), "open", path_)) {}
  PosixFile(const PosixFile& folder, const std::string& name, int flags)
      : path_(folder.path_ / name),
        descriptor_(checked(::openat(folder.descriptor_, name.c_str(), flags | O_CLOEXEC, 0600),
                            "open", path_)) {
    // A segment stays open when it is renamed, so later messages use the name that it will have.
    if (path_.extension() == unfinished_suffix) {
      path_.replace_extension();
    }
  }
  PosixFile(const PosixFile&) = delete;
  PosixFile& operator=(const PosixFile&) = delete;
  ~PosixFile() override { ::close(descriptor_); }

  void append(std::string_view bytes) override {
    while (!bytes.empty()) {
      const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
      bytes.remove_prefix(static_cast<std::size_t>(checked(written, "write", path_)));
    }
  }

  void sync() override { checked(::fsync(descriptor_), "sync", path_); }

  [[nodiscard]] std::string read_all() const {
    struct stat status{};
    checked(::fstat(descriptor_, &status), "read", path_);
    std::string bytes(static_cast<std::size_t>(status.st_size), '\0');
    for (std::size_t size = 0; size < bytes.size();) {
      const ssize_t got = ::read(descriptor_, &bytes[size], bytes.size() - size);
      size += static_cast<std::size_t>(checked(got, "read", path_));
      if (got == 0) {
        bytes.resize(size);
      }
    }
    return bytes;
  }

  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  fs::path path_;
  int descriptor_;
};

// Everything goes by the descriptor that holds the lock, so it stays with a folder that is moved.
class PosixDisk final : public Disk {
 public:
  explicit PosixDisk(const std::string& path) : path_(path), directory_(path, O_DIRECTORY) {}

  // The kernel drops the locks however the process ends, so none is ever left behind. NFS shows
  // other hosts only the lock of a file that is open for writing, and the first release knows only
  // that of the directory.
  void hold() {
    lock(directory_);
    try {
      hold_lock_file();
    } catch (const std::system_error& error) {
      // Then nobody has one, and room must be made first.
      if (!is_out_of_room(error)) {
        throw;
      }
      owes_lock_file_ = true;
    }
  }

  [[nodiscard]] std::string path() const override { return path_.string(); }

  std::vector<std::string> list() override {
    std::vector<std::string> names;
    dirent** entries = nullptr;
    const int count = checked(::scandirat(directory_.descriptor(), ".", &entries, nullptr, nullptr),
                              "list", path_);
    for (dirent* entry : std::span(entries, static_cast<std::size_t>(count))) {
      names.emplace_back(entry->d_name);
      std::free(entry);
    }
    std::free(static_cast<void*>(entries));
    std::erase_if(names, [](const std::string& name) { return name == "." || name == ".."; });
    return names;
  }

  std::string read(const std::string& name) override {
    return PosixFile(directory_, name, O_RDONLY | O_NONBLOCK).read_all();
  }

  std::unique_ptr<File> create(const std::string& name) override {
    if (owes_lock_file_) {
      hold_lock_file();
    }
    return std::make_unique<PosixFile>(directory_, name, O_WRONLY | O_CREAT | O_TRUNC);
  }

  void truncate(const std::string& name, std::uint64_t size) override {
    PosixFile file(directory_, name, O_WRONLY);
    checked(::ftruncate(file.descriptor(), static_cast<off_t>(size)), "cut", path_ / name);
    file.sync();
  }

  void rename(const std::string& from, const std::string& to) override {
    checked(::renameat(directory_.descriptor(), from.c_str(), directory_.descriptor(), to.c_str()),
            "rename", path_ / from);
  }

  void remove(const std::string& name) override {
    checked(::unlinkat(directory_.descriptor(), name.c_str(), 0), "remove", path_ / name);
  }

  void sync() override { directory_.sync(); }

 private:
  void lock(const PosixFile& file) const {
    const int result = ::flock(file.descriptor(), LOCK_EX | LOCK_NB);
    if (result < 0 && errno == EWOULDBLOCK) {
      throw std::runtime_error(path_.string() + " is held by another server");
    }
    checked(result, "lock", path_);
  }

  void hold_lock_file() {
    lock(lock_file_.emplace(directory_, std::string(lock_file), O_RDWR | O_CREAT));
    owes_lock_file_ = false;
  }

  fs::path path_;
  PosixFile directory_;
  bool owes_lock_file_ = false;
  std::optional<PosixFile> lock_file_;
};

void make_directory(const fs::path& path) {
  std::error_code ignored;
  if (fs::exists(path, ignored) || path == path.parent_path()) {
    return;
  }
  make_directory(path.parent_path());
  if (::mkdir(path.c_str(), 0700) < 0 && errno != EEXIST) {
    checked(-1, "make", path);
  }
  PosixFile(path.parent_path(), O_DIRECTORY).sync();
}

}  // namespace

bool is_out_of_room(const std::system_error& error) {
  return error.code().value() == ENOSPC || error.code().value() == EDQUOT;
}

std::unique_ptr<File> put_in_place(Disk& disk, const std::string& name, std::string_view bytes) {
  const std::string unfinished = name + std::string(unfinished_suffix);
  std::unique_ptr<File> file = disk.create(unfinished);
  try {
    file->append(bytes);
    file->sync();
    disk.rename(unfinished, name);
  } catch (const std::system_error&) {
    // On a full disk it would be in the way. If this fails too, the next pruning removes it.
    try {
      disk.remove(unfinished);
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
    }
    throw;
  }
  return file;
}

std::unique_ptr<Disk> hold_directory(const std::string& path) {
  make_directory(fs::absolute(path));
  auto disk = std::make_unique<PosixDisk>(path);
  disk->hold();
  return disk;
}

std::unique_ptr<Disk> look_at_directory(const std::string& path) {
  return std::make_unique<PosixDisk>(path);
}

void move_directory(const std::string& from, const std::string& to) {
  const fs::path target = fs::absolute(to);
  make_directory(target.parent_path());
  checked(::rename(from.c_str(), to.c_str()), "move", from);
  PosixFile(target.parent_path(), O_DIRECTORY).sync();
  PosixFile(fs::absolute(from).parent_path(), O_DIRECTORY).sync();
}

}  // namespace orrery::server
