#include "cli/token_command.hpp"

#include <charconv>
#include <cmath>

#include <orrery/protocol/messages.hpp>

#include "base/input_error.hpp"

namespace orrery::server {
namespace {

template <class Number>
bool reads_as(std::string_view text, Number& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end();
}

protocol::Scalar scalar_in(std::string_view text) {
  if (std::int64_t whole = 0; reads_as(text, whole)) {
    return whole;
  }
  if (std::uint64_t large = 0; reads_as(text, large)) {
    return large;
  }
  if (double number = 0; reads_as(text, number) && std::isfinite(number)) {
    return number;
  }
  if (text == "true" || text == "false") {
    return text == "true";
  }
  const bool quoted = text.size() >= 2 && text.front() == '"' && text.back() == '"';
  return std::string(quoted ? text.substr(1, text.size() - 2) : text);
}

}  // namespace

std::string make_token(const TokenOptions& options, const std::string& secret) {
  if (secret.empty()) {
    throw InputError(
        "a token needs the server's secret: give --token-secret-file or ORRERY_TOKEN_SECRET");
  }
  if (options.granted.subject.size() > protocol::max_service_name) {
    throw InputError("--subject may have at most 64 bytes");
  }
  TokenClaims granted = options.granted;
  for (const std::string& claim : options.claims) {
    const std::size_t equals = claim.find('=');
    if (equals == std::string::npos || equals == 0) {
      throw InputError("--claim " + claim + ": expected NAME=VALUE");
    }
    granted.claims.emplace_back(claim.substr(0, equals),
                                scalar_in(std::string_view(claim).substr(equals + 1)));
  }
  const auto now = std::chrono::ceil<std::chrono::seconds>(std::chrono::system_clock::now());
  std::string token;
  try {
    token = mint_token(granted, now + std::chrono::seconds(options.seconds), secret,
                       options.audience, options.issuer);
  } catch (const std::invalid_argument& error) {
    throw InputError(error.what());
  }
  if (token.size() > protocol::max_token_bytes) {
    throw InputError("a token may have at most " + std::to_string(protocol::max_token_bytes) +
                     " bytes");
  }
  return token;
}

}  // namespace orrery::server
