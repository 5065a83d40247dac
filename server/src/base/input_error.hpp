// A mistake in what the operator gave: a flag or a scene. The program exits with code 2.
#pragma once

#include <stdexcept>
#include <string>

namespace orrery::server {

class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// `place` is "file:line:column". A problem that quotes a very long text loses its middle.
[[noreturn]] void fail_at(const std::string& place, const std::string& problem);

}  // namespace orrery::server
