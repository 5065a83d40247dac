#include "cli/output_file.hpp"

#include <system_error>

#include <fmt/format.h>
#include <unistd.h>

#include "base/input_error.hpp"
#include "persistence/disk.hpp"

namespace orrery::server {

std::filesystem::path checked_output(const std::string& output, const SceneSource& source) {
  namespace fs = std::filesystem;
  fs::path file = fs::weakly_canonical(fs::absolute(output));
  std::error_code ignored;
  const auto refuse = [&](std::string_view why) {
    throw InputError(fmt::format("--output {}: {}", file.string(), why));
  };
  if (!file.has_filename() || (fs::exists(file, ignored) && !fs::is_regular_file(file, ignored))) {
    refuse("it must be an ordinary file");
  }
  if (!fs::is_directory(file.parent_path(), ignored)) {
    refuse("its folder does not exist");
  }
  if (fs::equivalent(file, source.path, ignored)) {
    refuse("that is the scene itself");
  }
  return file;
}

void replace_output(const std::filesystem::path& file, std::string_view bytes) {
  const std::unique_ptr<Disk> folder = look_at_directory(file.parent_path().string());
  // `put_in_place` would take NAME.tmp for its own, and here that may be a file of the user's.
  const std::string staged = fmt::format(".orrery-output-{}", getpid());
  put_in_place(*folder, staged, bytes);
  try {
    folder->rename(staged, file.filename().string());
  } catch (const std::system_error&) {
    folder->remove(staged);
    throw;
  }
  folder->sync();
}

}  // namespace orrery::server
