// What a tick throws when one of its systems has, for tools that need the system's name.
#pragma once

#include <string>
#include <string_view>

#include <orrery/ecs/error.hpp>

namespace orrery::detail {

class SystemFailure : public Error {
 public:
  /// The message is the system's name, followed by `what`.
  SystemFailure(std::string_view system, const std::string& what)
      : Error(std::string(prefix).append(system).append("' ").append(what)),
        name_size_(system.size()) {}

  [[nodiscard]] std::string_view system() const {
    return std::string_view(what()).substr(prefix.size(), name_size_);
  }

 private:
  static constexpr std::string_view prefix = "system '";

  std::size_t name_size_;
};

}  // namespace orrery::detail
