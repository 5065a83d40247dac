// The form of base64 that JSON Web Tokens and Keys use: safe in a URL, and with no padding.
#pragma once

#include <string>
#include <string_view>

namespace orrery::server {

std::string to_base64url(std::string_view bytes);
/// It is empty if the text is not of that form.
std::string from_base64url(std::string_view text);

}  // namespace orrery::server
