// The certificate authorities that the operating system trusts.
#pragma once

struct ssl_ctx_st;

namespace orrery::protocol {

/// Makes a client's context trust them. Like OpenSSL's own calls, it gives 1 for success.
int trust_system_authorities(ssl_ctx_st* context);

}  // namespace orrery::protocol
