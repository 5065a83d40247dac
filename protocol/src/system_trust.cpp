#include "system_trust.hpp"

#include <openssl/ssl.h>

namespace orrery::protocol {

int trust_system_authorities(SSL_CTX* context) { return SSL_CTX_set_default_verify_paths(context); }

}  // namespace orrery::protocol
