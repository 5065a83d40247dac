// The check that an account's name passes before it reaches the store. The EntryApplier would
// refuse any other, but only once a lease had been taken for it.
#pragma once

#include <string_view>

#include <orrery/protocol/play.hpp>
#include <orrery/protocol/printable.hpp>

namespace orrery::server {

inline constexpr const char* bad_account_name =
    "an account must be printable text of at most 64 bytes";

inline bool is_account_name(std::string_view name) {
  return name.size() <= protocol::max_service_name && protocol::printable(name) == name;
}

}  // namespace orrery::server
