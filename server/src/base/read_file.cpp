#include "base/read_file.hpp"

#include <orrery/protocol/user_file.hpp>

#include "base/input_error.hpp"

namespace orrery::server {

std::string read_file(const std::string& path, std::string_view what, std::size_t limit) try {
  return protocol::read_file(path, what, limit);
} catch (const std::invalid_argument& error) {
  throw InputError(error.what());
}

std::string read_text_file(const std::string& path, std::string_view what, std::size_t limit) try {
  return protocol::read_text_file(path, what, limit);
} catch (const std::invalid_argument& error) {
  throw InputError(error.what());
}

}  // namespace orrery::server
