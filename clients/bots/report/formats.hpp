// The forms in which a report is written. Only the JSON can be read back.
#pragma once

#include <string>
#include <string_view>

#include "report/report.hpp"
#include "report/verdict.hpp"

namespace orrery::bots {

std::string to_table(const Report& report, const Verdict& verdict);
/// One line.
std::string to_json(const Report& report, const Verdict& verdict);
std::string to_junit(const Report& report, const Verdict& verdict);
/// One page that needs no other file, and has no script.
std::string to_html(const Report& report, const Verdict& verdict);

/// Takes a report, or a log that has one as a line. Throws std::invalid_argument.
Report from_json(std::string_view text);

}  // namespace orrery::bots
