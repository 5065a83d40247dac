// The flags of the HTTP port, for every command that serves a world.
#pragma once

#include <CLI/App.hpp>

#include "input_error.hpp"
#include "network/http_guard.hpp"
#include "secret.hpp"

namespace orrery::server {

class HttpFlags {
 public:
  void add_to(CLI::App& app, HttpOptions& options) {
    const auto add_file = [&](const char* flag, std::string& file, const char* help) {
      app.add_option(flag, file, help)->type_name("FILE")->check([](const std::string& name) {
        return std::string(name.empty() ? "it is empty" : "");
      });
    };
    const auto add_list = [&](const char* flag, std::vector<std::string>& names, const char* type,
                              const char* help) {
      app.add_option(flag, names, help)->type_name(type)->allow_extra_args(false)->take_all();
    };
    add_file("--admin-token-file", admin_file_,
             "The admin API's token; or ORRERY_ADMIN_TOKEN; or else one is printed");
    add_file("--read-token-file", read_file_, "A token that only reads it; or ORRERY_READ_TOKEN");
    add_list("--allow-host", options.hosts, "NAME",
             "A host name of the HTTP port; may be repeated");
    add_list("--allow-origin", options.origins, "URL",
             "A site whose pages may open a WebSocket; may be repeated");
  }

  /// Once the flags are parsed. Throws InputError for a token that cannot be used.
  void read_tokens(HttpOptions& options) const {
    options.admin_token =
        read_secret(admin_file_, "ORRERY_ADMIN_TOKEN", HttpOptions::min_token_bytes);
    options.read_token = read_secret(read_file_, "ORRERY_READ_TOKEN", HttpOptions::min_token_bytes);
    if (!options.read_token.empty() && options.read_token == options.admin_token) {
      throw InputError("the token that only reads must differ from the admin token");
    }
  }

 private:
  std::string admin_file_;
  std::string read_file_;
};

}  // namespace orrery::server
