// The flags that say how a report is judged and where it goes, for a run and for a merge.
#pragma once

#include <array>
#include <fstream>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include "report/report.hpp"

namespace orrery::bots {

class Outputs {
 public:
  void declare(CLI::App& app);
  [[nodiscard]] const std::vector<std::string>& thresholds() const { return thresholds_; }

  /// Call it before a run, so that a bad path does not waste one.
  void open();
  /// Returns the exit code. Thresholds from the flags replace the report's own.
  int publish(Report report);

 private:
  struct File {
    std::string path;
    std::ofstream stream;
  };

  std::vector<std::string> thresholds_;
  std::array<File, 3> files_;
};

}  // namespace orrery::bots
