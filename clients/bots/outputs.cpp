#include "outputs.hpp"

#include <iostream>
#include <system_error>

#include <unistd.h>

#include "program.hpp"
#include "report/formats.hpp"
#include "report/threshold.hpp"

namespace orrery::bots {
namespace {

struct Format {
  const char* flag;
  const char* help;
  std::string (*write)(const Report&, const Verdict&);
};

constexpr std::array<Format, 3> formats{{
    {"--json", "Write the report as JSON, which can be merged", to_json},
    {"--junit", "Write the checks as JUnit XML", to_junit},
    {"--html", "Write the report as one page, with plots", to_html},
}};

void require_written(const std::ofstream& stream, const std::string& path) {
  if (stream.fail()) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + path);
  }
}

}  // namespace

void Outputs::declare(CLI::App& app) {
  client::add_repeated_option(app, "--threshold", "CONDITION",
                              "Such as 'rtt_ms.p99<50' or 'dropped_ticks==0'; exit 3 if it fails",
                              [this](const std::string& text) {
                                const Threshold valid(text);
                                thresholds_.push_back(text);
                              });
  for (std::size_t index = 0; index < formats.size(); ++index) {
    client::add_file_option(app, formats.at(index).flag, files_.at(index).path,
                            formats.at(index).help);
  }
}

void Outputs::open() {
  for (File& file : files_) {
    if (!file.path.empty()) {
      file.stream.open(file.path);
      require_written(file.stream, file.path);
    }
  }
}

int Outputs::publish(Report report) {
  if (!thresholds_.empty()) {
    report.thresholds = thresholds_;
  }
  const Verdict verdict(report);
  if (report.totals.count(metric::connected.name) != 0) {
    std::cerr << to_table(report, verdict);
  }
  if (verdict.result != Result::passed) {
    std::cerr << "orrery-bots: " << protocol::printable(verdict.reason) << '\n';
  }
  // Its histograms would push the table off a screen.
  if (isatty(STDOUT_FILENO) == 0) {
    std::cout << to_json(report, verdict) << std::flush;
  }
  for (std::size_t index = 0; index < formats.size(); ++index) {
    if (File& file = files_.at(index); file.stream.is_open()) {
      file.stream << formats.at(index).write(report, verdict) << std::flush;
      require_written(file.stream, file.path);
    }
  }
  return static_cast<int>(verdict.result);
}

}  // namespace orrery::bots
