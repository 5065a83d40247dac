// The exception for misuse of the ECS. Its message says what was wrong and what to do.
#pragma once

#include <stdexcept>

namespace orrery {

/// What the ECS, physics, navigation and the server library throw when a call cannot be done.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace orrery
