// The tutorial's page shows the real code of its project.
#include <filesystem>
#include <sstream>

#include <gtest/gtest.h>

#include "base/read_file.hpp"

namespace orrery {
namespace {

std::string text_of(const std::filesystem::path& path) {
  return server::read_file(path.string(), "file", std::size_t{1} << 20);
}

TEST(TutorialPage, EveryBlockButTheShellsIsPartOfAFileInTheProject) {
  std::string project;
  for (const auto& entry : std::filesystem::directory_iterator(ORRERY_SOURCE "/docs/tutorial")) {
    project += entry.is_regular_file() ? text_of(entry.path()) : "";
  }
  std::istringstream page(text_of(ORRERY_SOURCE "/docs/tutorial.md"));
  int checked = 0;
  for (std::string opening; std::getline(page, opening);) {
    if (!opening.starts_with("```")) {
      continue;
    }
    std::string block;
    for (std::string line; std::getline(page, line) && line != "```";) {
      block += line + '\n';
    }
    if (opening != "```sh") {
      EXPECT_NE(project.find(block), std::string::npos) << block;
      ++checked;
    }
  }
  EXPECT_GE(checked, 10);
}

}  // namespace
}  // namespace orrery
