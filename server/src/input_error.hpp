// A mistake in what the operator gave: a flag or a scene. The program exits with code 2.
#pragma once

#include <stdexcept>

namespace orrery::server {

class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace orrery::server
