#include "runtime/exposure.hpp"

#include <vector>

#include <asio/ip/address.hpp>
#include <fmt/ranges.h>

#include "base/log.hpp"

namespace orrery::server {

void warn_of_exposure(const ServeOptions& options, Log& log) {
  for (const std::string& problem : options.useless_names) {
    log.warn(problem + ". No browser will match it");
  }

  const NetworkOptions& network = options.network;
  const TokenVerifier& tokens = options.token_verifier;
  std::error_code is_localhost;
  const bool loopback =
      asio::ip::make_address(network.bind, is_localhost).is_loopback() || is_localhost;

  std::vector<std::string_view> risks;
  if (std::isinf(options.replication.max_view)) {
    risks.emplace_back("each may ask for the whole world (set --max-view)");
  }
  if (!tokens.takes_tokens() && tokens.anonymous != Role::none) {
    risks.emplace_back("none needs a join token (set --token-secret-file or --token-jwks-file)");
  }
  if (!risks.empty() && !(loopback && network.trusted_proxies.empty())) {
    log.warn(fmt::format("other machines can connect: {}", fmt::join(risks, ", and ")));
  }

  std::vector<std::string_view> flags;
  if (tokens.audiences.empty()) {
    flags.emplace_back("--token-audience");
  }
  if (tokens.issuers.empty()) {
    flags.emplace_back("--token-issuer");
  }
  if (!flags.empty() && tokens.takes_tokens()) {
    log.warn(
        fmt::format("a join token that the same key signed for another service is let in: set {}",
                    fmt::join(flags, " and ")));
  }
}

}  // namespace orrery::server
