// Comparing text as people do: with no regard to case, or to how an accent is encoded.
#pragma once

#include <string>
#include <string_view>

namespace orrery::server {

[[nodiscard]] bool is_ascii(std::string_view text);

/// Unicode's case folding, in the normal form NFKC. A byte that is not UTF-8 becomes U+FFFD.
[[nodiscard]] std::string fold_case(std::string_view text);

}  // namespace orrery::server
