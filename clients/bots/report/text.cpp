#include "report/text.hpp"

#include <cmath>

#include <fmt/format.h>

#include <orrery/protocol/printable.hpp>

namespace orrery::bots {

std::string figure(double value) {
  if (value < 99.95 && value != std::round(value)) {
    const int decimals = 1 + (value < 9.995 ? 1 : 0) + (value < 0.9995 ? 1 : 0);
    return fmt::format("{:.{}f}", value, decimals);
  }
  std::string digits = fmt::format("{:.0f}", value);
  for (std::size_t end = digits.size(); end > 3; end -= 3) {
    digits.insert(end - 3, 1, ',');
  }
  return digits;
}

std::string short_figure(double value) {
  for (const char* prefix : {"", "k", "M", "G"}) {
    if (value < 999.5) {
      return fmt::format("{:.3g}{}", value, prefix);
    }
    value /= 1000;
  }
  return figure(value) + "T";
}

std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : protocol::printable(text)) {
    if (std::string_view("<>&\"'").find(c) == std::string_view::npos) {
      result += c;
    } else {
      result += fmt::format("&#{};", static_cast<int>(c));
    }
  }
  return result;
}

}  // namespace orrery::bots
