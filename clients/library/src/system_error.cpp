#include "system_error.hpp"

#ifdef _WIN32
#include <array>

#include <asio/error.hpp>
#include <windows.h>
#endif

namespace orrery::client {

#ifdef _WIN32

std::string error_text(std::error_code error) {
  if (error.category() != asio::error::get_system_category() &&
      error.category() != std::system_category()) {
    return error.message();
  }
  std::array<wchar_t, 512> wide{};
  const DWORD length = FormatMessageW(
      FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK,
      nullptr, static_cast<DWORD>(error.value()), 0, wide.data(), DWORD{wide.size()}, nullptr);
  std::string text(3 * wide.size(), '\0');
  text.resize(static_cast<std::size_t>(
      WideCharToMultiByte(CP_UTF8, 0, wide.data(), static_cast<int>(length), text.data(),
                          static_cast<int>(text.size()), nullptr, nullptr)));
  text.erase(text.find_last_not_of(" .\r\n") + 1);
  // The text is in the user's language, so the number is what a developer can look up.
  const std::string number = "Windows error " + std::to_string(error.value());
  return text.empty() ? number : text + " (" + number + ")";
}

#else

std::string error_text(std::error_code error) { return error.message(); }

#endif

}  // namespace orrery::client
