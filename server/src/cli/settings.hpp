// Gives each flag of a command two more sources: an ORRERY_* variable, and a key of a TOML file.
// The flag comes first, then the variable, then the file.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace CLI {  // NOLINT(readability-identifier-naming): the library's name.
class App;
class Option;
}  // namespace CLI

namespace orrery::server {

/// Its calls throw InputError, naming the variable or the place in the file.
class Settings {
 public:
  static constexpr std::size_t max_file_bytes = std::size_t{1} << 20;

  /// Adds --config and --print-config to the command, which must have all its other flags by now.
  explicit Settings(CLI::App& command);

  /// Takes the arguments that follow the command's name, and puts the other sources' before them.
  std::vector<std::string> complete(const std::vector<std::string>& arguments);

  // Once those have been parsed.

  /// For a command line that names no scene.
  [[nodiscard]] const std::string& scene() const { return scene_; }
  /// Empty if there is none.
  [[nodiscard]] const std::string& file() const { return file_; }
  [[nodiscard]] bool wants_printing() const { return print_; }
  /// As a file that gives the same settings, with the source of each in a comment.
  [[nodiscard]] std::string print(const std::string& scene) const;

 private:
  void read_toml(const std::filesystem::path& path);
  void read_environment();
  void give(CLI::Option& option, const std::string& value, const std::string& source);
  [[nodiscard]] std::vector<CLI::Option*> options() const;

  CLI::App* command_;
  std::string file_;
  bool print_ = false;
  std::string scene_;
  std::vector<std::string> arguments_;
  /// One for each value that an option has been given from here.
  std::map<const CLI::Option*, std::vector<std::string>> sources_;
};

}  // namespace orrery::server
