#include "base/case_folding.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <new>

#include <utf8proc.h>

namespace orrery::server {
namespace {

const utf8proc_uint8_t* units_of(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

std::string as_utf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    utf8proc_int32_t code_point = 0;
    const utf8proc_ssize_t size = utf8proc_iterate(units_of(text), std::ssize(text), &code_point);
    const std::size_t taken = size > 0 ? static_cast<std::size_t>(size) : 1;
    valid += size > 0 ? text.substr(0, taken) : "\uFFFD";
    text.remove_prefix(taken);
  }
  return valid;
}

}  // namespace

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char unit) { return unit < 0x80; });
}

std::string fold_case(std::string_view text) {
  if (is_ascii(text)) {
    std::string folded(text);
    std::ranges::transform(text, folded.begin(), [](char letter) {
      return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    });
    return folded;
  }
  const std::string valid = as_utf8(text);
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): they are flags.
  constexpr auto options = static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE |
                                                          UTF8PROC_COMPAT | UTF8PROC_CASEFOLD);
  utf8proc_uint8_t* units = nullptr;
  const utf8proc_ssize_t size = utf8proc_map(units_of(valid), std::ssize(valid), &units, options);
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(units, &std::free);
  if (size < 0) {
    throw std::bad_alloc();
  }
  return {units, units + size};
}

}  // namespace orrery::server
