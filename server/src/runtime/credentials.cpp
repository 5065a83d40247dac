#include "runtime/credentials.hpp"

#include <utility>

#include <fmt/chrono.h>

#include "base/input_error.hpp"
#include "base/log.hpp"
#include "base/process.hpp"
#include "base/secret.hpp"
#include "runtime/file_stamp.hpp"

namespace orrery::server {
namespace {

constexpr std::chrono::seconds look_interval{1};
constexpr std::chrono::days expiry_notice{14};

}  // namespace

void read_certificate(ServeOptions& options) try {
  if (const CredentialFiles& files = options.files; !files.certificate.empty()) {
    options.network.tls = protocol::TlsContext::for_server(files.certificate, files.key);
  }
} catch (const std::invalid_argument& error) {
  throw InputError(error.what());
}

void read_token_secret(ServeOptions& options) {
  options.token_verifier.secret =
      read_secret(options.files.token_secret, "ORRERY_TOKEN_SECRET", min_token_secret_bytes);
}

void read_token_keys(ServeOptions& options) {
  if (!options.files.token_keys.empty()) {
    options.token_verifier.keys = read_key_set(options.files.token_keys);
  }
}

void read_admin_tokens(ServeOptions& options) {
  const CredentialFiles& files = options.files;
  std::string admin =
      read_secret(files.admin_token, "ORRERY_ADMIN_TOKEN", HttpOptions::min_token_bytes);
  std::string reader =
      read_secret(files.read_token, "ORRERY_READ_TOKEN", HttpOptions::min_token_bytes);
  if (!reader.empty() && reader == admin) {
    throw InputError("the token that only reads must differ from the admin token");
  }
  options.network.http.admin_token = std::move(admin);
  options.network.http.read_token = std::move(reader);
}

CredentialWatcher::CredentialWatcher(ServeOptions options, Network& network, Log& log)
    : options_(std::move(options)),
      network_(&network),
      log_(&log),
      certificate_stamp_(stamp_of({options_.files.certificate, options_.files.key})),
      key_set_stamp_(stamp_of({options_.files.token_keys})) {
  warn_of_expiry();
}

void CredentialWatcher::look() {
  const bool asked = take_reload_signal();
  if (!asked && Clock::now() < next_look_) {
    return;
  }
  next_look_ = Clock::now() + look_interval;
  const CredentialFiles& files = options_.files;
  const auto changed = [](std::string& stamp, const std::string& now) {
    return std::exchange(stamp, now) != now;
  };
  if (asked) {
    log_->info("SIGHUP: reading the certificate, the keys and the tokens again");
    renew("the token secret", read_token_secret, {files.token_secret});
    renew("the admin tokens", read_admin_tokens, {files.admin_token, files.read_token});
  }
  if (changed(key_set_stamp_, stamp_of({files.token_keys})) || asked) {
    renew("the key set", read_token_keys, {files.token_keys});
  }
  if (changed(certificate_stamp_, stamp_of({files.certificate, files.key})) || asked) {
    renew("the certificate", read_certificate, {files.certificate, files.key});
    next_expiry_check_ = {};
  }
  if (Clock::now() >= next_expiry_check_) {
    warn_of_expiry();
  }
}

void CredentialWatcher::renew(const std::string& what, void (*read)(ServeOptions&),
                              std::initializer_list<std::string> files) {
  if (std::ranges::all_of(files, &std::string::empty)) {
    return;
  }
  try {
    if (const auto* pipe = std::ranges::find_if(files, is_pipe); pipe != files.end()) {
      throw InputError(*pipe + " is not a file that can be read twice");
    }
    read(options_);
    network_->renew(options_.network, options_.token_verifier);
    log_->info("reloaded " + what);
  } catch (const InputError& error) {
    log_->warn(fmt::format("could not reload {}, so the old stays in use: {}", what, error.what()));
  }
}

void CredentialWatcher::warn_of_expiry() {
  next_expiry_check_ = Clock::now() + std::chrono::days(1);
  if (!options_.network.tls) {
    return;
  }
  const std::chrono::sys_seconds expiry = options_.network.tls->expiry();
  const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  if (expiry < now + expiry_notice) {
    log_->warn(fmt::format("the certificate {} {} at {:%Y-%m-%dT%H:%M:%SZ}: replace it",
                           options_.files.certificate, expiry <= now ? "expired" : "expires",
                           fmt::gmtime(std::time_t{expiry.time_since_epoch().count()})));
  }
}

}  // namespace orrery::server
