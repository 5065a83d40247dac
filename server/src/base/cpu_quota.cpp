#include "base/cpu_quota.hpp"

#include <algorithm>
#include <fstream>
#include <string>

namespace orrery::server {
namespace {

// With no quota, version 2 has "max", and version 1 has -1.
std::optional<unsigned> quota_in(const std::filesystem::path& group) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) {
    return std::nullopt;
  }
  return static_cast<unsigned>(std::clamp(quota / period, 1.0, 1e6));
}

}  // namespace

std::optional<unsigned> cpu_quota(const std::filesystem::path& root) {
  std::optional<unsigned> tightest;
  std::ifstream groups(root / "proc/self/cgroup");
  // Each line is NUMBER:CONTROLLERS:PATH, and in version 2 it names no controllers.
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    std::filesystem::path group = root / "sys/fs/cgroup" / controllers;
    for (const std::filesystem::path& part : std::filesystem::path(path)) {
      group /= part.relative_path();
      if (const std::optional<unsigned> quota = quota_in(group)) {
        tightest = std::min(*quota, tightest.value_or(*quota));
      }
    }
  }
  return tightest;
}

}  // namespace orrery::server
