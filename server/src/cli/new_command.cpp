#include "cli/new_command.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <system_error>

#include <fmt/format.h>

#include "base/input_error.hpp"
#include "cli/skeleton.hpp"

namespace orrery::server {
namespace {

constexpr std::size_t max_project_name = 64;

/// Ninja refuses a program that is named like one of these.
constexpr auto cmake_targets = std::to_array<std::string_view>(
    {"all", "clean", "edit_cache", "help", "install", "list_install_components", "package",
     "package_source", "rebuild_cache", "test"});

/// Docker takes no capitals, and '_' only in some places.
std::string image_name_of(std::string name) {
  for (char& letter : name) {
    if (letter >= 'A' && letter <= 'Z') {
      letter = static_cast<char>(letter - 'A' + 'a');
    }
  }
  std::ranges::replace(name, '_', '-');
  return name;
}

/// The skeleton uses the name in no C++ identifier, so a keyword or a leading digit is fine.
void check_project_name(const std::string& name) {
  if (name.empty() || name.size() > max_project_name) {
    throw InputError(fmt::format("a project's name has 1 to {} characters", max_project_name));
  }
  const auto refuse = [&](std::string_view why) {
    throw InputError(fmt::format("cannot name a project \"{}\": {}", name, why));
  };
  if (name.find('/') != std::string::npos || name == "." || name == "..") {
    refuse("that is a path; go to the folder that is to hold the project, and give only a name");
  }
  const std::string plain = image_name_of(name);
  if (plain.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos ||
      plain.starts_with('-') || plain.ends_with('-')) {
    refuse("use A-Z, a-z and 0-9, with '-' or '_' between them, as in my-game");
  }
  if (plain == "orrery" || plain.starts_with("orrery-")) {
    refuse("Orrery's own package, programs and image are named so; choose another name");
  }
  if (plain.starts_with("cmake") || std::ranges::count(cmake_targets, name) != 0) {
    refuse(fmt::format("CMake keeps that name for itself; choose another, such as my-{}", name));
  }
}

/// In one pass, because the name may itself contain a placeholder.
std::string with_project_name(std::string_view text, const std::string& name) {
  constexpr std::string_view project = "my-game";
  constexpr std::string_view image = "my-image";
  std::string filled;
  while (!text.empty()) {
    if (text.starts_with(project)) {
      filled += name;
      text.remove_prefix(project.size());
    } else if (text.starts_with(image)) {
      filled += image_name_of(name);
      text.remove_prefix(image.size());
    } else {
      filled += text.front();
      text.remove_prefix(1);
    }
  }
  return filled;
}

/// A hidden folder in the working directory, which is removed with whatever is left in it.
class DraftFolder {
 public:
  DraftFolder() {
    if (::mkdtemp(path_.data()) == nullptr) {
      throw std::system_error(errno, std::generic_category());
    }
  }
  DraftFolder(const DraftFolder&) = delete;
  DraftFolder& operator=(const DraftFolder&) = delete;
  ~DraftFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] std::filesystem::path path() const { return path_; }

 private:
  std::string path_ = ".orrery-new-XXXXXX";
};

void write_skeleton(const std::filesystem::path& folder, const std::string& name) {
  std::filesystem::create_directory(folder);
  for (const SkeletonFile& file : skeleton_files()) {
    std::ofstream out(folder / file.name, std::ios::binary);
    out << with_project_name(file.text, name);
    out.close();
    if (!out) {
      throw std::system_error(errno, std::generic_category());
    }
  }
}

void place_project(const std::string& name) {
  namespace fs = std::filesystem;
  const DraftFolder draft;
  write_skeleton(draft.path() / name, name);
  // A rename replaces an empty folder, so the name is first claimed with a folder of our own.
  std::error_code error;
  if (!fs::create_directory(name, error)) {
    if (!error || error == std::errc::file_exists) {
      throw InputError(fmt::format("{} exists already: choose another name, or move it", name));
    }
    throw std::system_error(error);
  }
  fs::rename(draft.path() / name, name, error);
  if (error) {
    std::error_code ignored;
    fs::remove(name, ignored);
    throw std::system_error(error);
  }
}

}  // namespace

std::string make_project(const std::string& name) {
  check_project_name(name);
  try {
    place_project(name);
  } catch (const std::system_error& error) {
    throw std::runtime_error(
        fmt::format("cannot write the project {} here: {}", name, error.code().message()));
  }
  return fmt::format(R"(Made the project {0}. To build, test and run it:

  cd {0}
  cmake -B build && cmake --build build
  ctest --test-dir build
  build/bin/{0} run

Then play at http://127.0.0.1:7778, or send in bots from another terminal:

  orrery-bots 127.0.0.1:7777 --script bot.lua --count 5 --duration 60

Its README.md says what each file is for, and what to do if CMake does not find Orrery.)",
                     name);
}

}  // namespace orrery::server
