// What the operating system's errors mean, in UTF-8.
#pragma once

#include <string>
#include <system_error>

namespace orrery::client {

/// Use it in place of `error.message()`, which on Windows is in the user's code page.
std::string error_text(std::error_code error);

}  // namespace orrery::client
