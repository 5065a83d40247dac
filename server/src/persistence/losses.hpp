// The saved data for which this program has no place. All of it is collected before any is refused,
// so that the operator hears of everything at once.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

namespace orrery::server {

class Losses {
 public:
  /// Each is "Component" or "Component.field", and covers what is nested in that.
  explicit Losses(std::span<const std::string> allowed) : allowed_(allowed) {}

  void add(const std::string& name, const std::string& reason) { found_.emplace(name, reason); }

  /// Throws InputError, naming each loss that is not allowed. Returns a line for each that is.
  [[nodiscard]] std::vector<std::string> settle() const;

 private:
  std::span<const std::string> allowed_;
  std::map<std::string, std::string> found_;
};

}  // namespace orrery::server
