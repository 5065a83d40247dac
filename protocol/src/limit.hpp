// The one wording for a count that is past its limit.
#pragma once

#include <string>
#include <string_view>

#include <orrery/protocol/error.hpp>

namespace orrery::protocol {

[[noreturn, gnu::cold]] inline void refuse_count(std::size_t count, std::size_t limit,
                                                 std::string_view what) {
  throw ProtocolError(std::string(what) + ": " + std::to_string(count) + " is over the limit of " +
                          std::to_string(limit),
                      Reason::too_large);
}

inline void check_limit(std::size_t count, std::size_t limit, std::string_view what) {
  if (count > limit) {
    refuse_count(count, limit, what);
  }
}

}  // namespace orrery::protocol
