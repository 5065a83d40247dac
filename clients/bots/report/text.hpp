// Numbers and names as a report shows them to people.
#pragma once

#include <string>
#include <string_view>

namespace orrery::bots {

/// Whole numbers in full, with commas, and others to three figures or the nearest whole.
std::string figure(double value);
/// As 950, 12.5k or 3.1M.
std::string short_figure(double value);
/// Safe in HTML or XML, as text or in a quoted attribute.
std::string escaped(std::string_view text);

}  // namespace orrery::bots
