// A scene's file, with those of its sub-scenes. All are read at the start, so that loading one
// later needs no disk and cannot fail on a typo.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <orrery/server/server_main.hpp>

#include "scene/document.hpp"
#include "scene/source.hpp"

namespace orrery::server {

/// Its calls throw InputError, with the place in the file.
class SceneFile {
 public:
  static constexpr std::size_t max_depth = 16;
  static constexpr std::size_t max_sub_scenes = 4096;
  static constexpr std::size_t max_total_bytes = std::size_t{64} << 20;

  struct Include {
    const toml::key* name;
    /// Whether it is loaded along with this scene.
    bool load;
    std::unique_ptr<SceneFile> file;
  };

  SceneFile(const SceneSource& source, std::span<const std::string> overrides,
            std::span<const BuiltInScene> built_in);

  /// Installs the modules that it and its sub-scenes name, and switches the systems that they list.
  void install(std::span<const NamedModule> available, Module& module) const;

  [[nodiscard]] const Document& document() const { return document_; }
  [[nodiscard]] std::span<const Include> includes() const { return includes_; }
  /// Where its assets are. For a built-in scene, that is the working directory.
  [[nodiscard]] const std::filesystem::path& directory() const { return directory_; }
  /// The assets that are built in with it, which come before those of the directory.
  [[nodiscard]] std::span<const BuiltInScene::File> built_in_files() const { return files_; }

 private:
  struct Reading;

  SceneFile(const SceneSource& source, const Document& outer, const toml::table& overrides,
            Reading& reading);

  void read_includes(const SceneSource& source, Reading& reading);
  [[nodiscard]] SceneSource open(const toml::node& file, Reading& reading) const;
  void install_modules(std::span<const NamedModule> available, Module& module) const;
  void switch_systems(Module& module) const;

  Document document_;
  std::filesystem::path directory_;
  std::span<const BuiltInScene::File> files_;
  std::vector<Include> includes_;
};

}  // namespace orrery::server
