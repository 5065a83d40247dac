// The server's certificate, the keys of join tokens and the admin tokens: reading them at the
// start, and again while it runs.
#pragma once

#include <string>

#include "base/clock.hpp"
#include "runtime/serve.hpp"

namespace orrery::server {

// Each reads its files and variables into the options, or throws InputError and changes nothing.
void read_certificate(ServeOptions& options);
void read_token_secret(ServeOptions& options);
void read_token_keys(ServeOptions& options);
void read_admin_tokens(ServeOptions& options);

/// For the main thread. The network and the log must outlive it.
class CredentialWatcher {
 public:
  CredentialWatcher(ServeOptions options, Network& network, Log& log);

  /// Call it often. After a SIGHUP it reads everything again. It also notices a new certificate or
  /// key set, which unlike a secret cannot pass for whole while it is being written.
  void look();

 private:
  /// If the files will not do, it logs that, and the old ones stay in use.
  void renew(const std::string& what, void (*read)(ServeOptions&),
             std::initializer_list<std::string> files);
  void warn_of_expiry();

  ServeOptions options_;
  Network* network_;
  Log* log_;
  /// What the files looked like when they were last read.
  std::string certificate_stamp_;
  std::string key_set_stamp_;
  TimePoint next_look_;
  TimePoint next_expiry_check_;
};

}  // namespace orrery::server
