#include "cli/serving_flags.hpp"

#include <algorithm>

#include <orrery/protocol/user_file.hpp>

#include "cli/site_names.hpp"
#include "network/http_guard.hpp"
#include "runtime/credentials.hpp"

namespace orrery::server {
namespace {

void add_limit_flags(CLI::App& command, Limits& limits) {
  add_number(command, "--max-clients", limits.clients, "Connections, over TCP and WebSocket", 1,
             1'000'000);
  add_number(command, "--max-per-address", limits.per_address,
             "Connections, and players, from one address", 1, 1'000'000);
  add_number(command, "--handshake-timeout", limits.handshake_seconds,
             "Time for the handshake, or for one frame", 0.1, 600)
      ->type_name("SECONDS");
  add_number(command, "--max-frame", limits.frame_bytes,
             "The longest frame of a client that is no service", 1024, protocol::max_client_payload)
      ->type_name("BYTES");
  add_number(command, "--view-rate", limits.view_rate, "A client's changes of view per second", 0.1,
             1000);
  add_number(command, "--max-request", limits.http_body_bytes,
             "The longest body of an HTTP request", 1024, std::size_t{1} << 20)
      ->type_name("BYTES");
  add_number(command, "--http-timeout", limits.http_seconds, "Time for an HTTP request to arrive",
             0.1, 600)
      ->type_name("SECONDS");
}

AddressRange proxies_from(const std::string& typed) {
  if (const auto range = AddressRange::parse(typed == "localhost" ? "127.0.0.1" : typed)) {
    return *range;
  }
  throw InputError("--trusted-proxy " + typed +
                   ": expected an IP address, or a range such as 10.0.0.0/8");
}

/// A useless name does no harm, so it is kept as it is and warned of.
auto leniently(std::string (*read)(const std::string&), std::vector<std::string>& problems) {
  return [read, &problems](const std::string& typed) {
    try {
      return read(typed);
    } catch (const InputError& error) {
      if (std::ranges::count(problems, std::string_view(error.what())) == 0) {
        problems.emplace_back(error.what());
      }
      return lower_case(typed);
    }
  };
}

/// No such name has a comma in it, so one value may list several.
template <class Name, class Read>
void add_names(CLI::App& command, const std::string& flag, std::vector<Name>& target, Read read,
               const std::string& shape, const std::string& help) {
  const auto read_all = [&target, read](const std::vector<std::string>& values) {
    target.clear();
    for (const std::string& value : values) {
      for (const std::string& part : CLI::detail::split(value, ',')) {
        if (const std::string name = protocol::trimmed(part); !name.empty()) {
          target.push_back(read(name));
        }
      }
    }
  };
  command.add_option_function<std::vector<std::string>>(flag, read_all, help + "; may be repeated")
      ->type_name(shape)
      ->allow_extra_args(false)
      ->take_all();
}

}  // namespace

void ServingFlags::add_listening(CLI::App& command) {
  ServeOptions& options = line_->serve;
  NetworkOptions& network = options.network;
  command.add_option("--bind", network.bind, "Address to listen on")
      ->type_name("IP")
      ->capture_default_str();
  add_number(command, "--port", network.port, "Port for clients; 0 takes a free one", 0);
  add_number(command, "--http-port", network.http_port, "Port for HTTP; 0 takes a free one", 0);
  add_number(command, "--snapshot-rate", options.snapshot_rate, "Snapshots per second", 0.1, 1000);
  network.io_threads = std::clamp(line_->open.simulation.threads / 2, 1U, max_io_threads / 2);
  add_number(command, "--io-threads", network.io_threads, "Threads that serve clients", 1,
             max_io_threads);
  ReplicationOptions& replication = options.replication;
  add_number(command, "--max-view", replication.max_view, "The longest side of a client's view", 0,
             1e9)
      ->type_name("METRES")
      ->default_str("");
  add_number(command, "--cell-size", replication.cell_size,
             "The side of the cells that views are made of", 1, 1e6)
      ->type_name("METRES");
  const auto choose_format = [line = line_](const std::string& name) {
    line->log_format = name == "json" ? LogFormat::json : LogFormat::text;
  };
  command.add_option_function<std::string>("--log-format", choose_format, "Of the log on stderr")
      ->check(CLI::IsMember({"text", "json"}))
      ->default_str("text");
  add_limit_flags(command, network.limits);
  add_security(command);
}

void ServingFlags::add_security(CLI::App& command) {
  HttpOptions& http = line_->serve.network.http;
  CredentialFiles& files = line_->serve.files;
  CLI::Option* certificate = add_file(command, "--tls-cert", files.certificate,
                                      "Use TLS on both ports, with this PEM chain");
  certificate->needs(
      add_file(command, "--tls-key", files.key, "The certificate's PEM key")->needs(certificate));
  add_token_secret(command);
  add_token_rules(command);
  add_role(command, "--anonymous", line_->serve.token_verifier.anonymous,
           "What a client with no token may be: by default a player, or none if there are keys",
           {"none", "spectator", "player"});
  add_file(command, "--admin-token-file", files.admin_token,
           "The admin API's token; or ORRERY_ADMIN_TOKEN; or else one is printed");
  add_file(command, "--read-token-file", files.read_token,
           "A token that only reads it; or ORRERY_READ_TOKEN");
  std::vector<std::string>& useless = line_->serve.useless_names;
  add_names(command, "--allow-host", http.hosts, leniently(host_from, useless), "NAME",
            "A host name of the HTTP port");
  add_names(command, "--allow-origin", http.origins, leniently(origin_from, useless), "URL",
            "A site whose pages may open a WebSocket");
  add_names(command, "--trusted-proxy", line_->serve.network.trusted_proxies, proxies_from,
            "IP[/BITS]", "Believe its PROXY protocol and X-Forwarded-For");
}

void ServingFlags::add_token_secret(CLI::App& command) {
  add_file(command, "--token-secret-file", line_->serve.files.token_secret,
           "The key of join tokens; or ORRERY_TOKEN_SECRET");
}

void ServingFlags::add_token_rules(CLI::App& command) {
  TokenVerifier& verifier = line_->serve.token_verifier;
  add_file(command, "--token-jwks-file", line_->serve.files.token_keys,
           "Public keys of join tokens, for RS256 and ES256");
  add_list(command, "--token-audience", verifier.audiences, "TEXT", "A token's aud must name it")
      ->check(refuse_empty);
  add_list(command, "--token-issuer", verifier.issuers, "TEXT", "A token's iss must be it")
      ->check(refuse_empty);
  add_number(command, "--token-leeway", verifier.leeway_seconds,
             "How far the issuer's clock may be off", 0, 3600)
      ->type_name("SECONDS");
  add_role(command, "--token-default-role", verifier.default_role,
           "The role of a token that names none", {"spectator", "player", "service"});
}

void ServingFlags::read_secrets(const CLI::App& command) const {
  ServeOptions& options = line_->serve;
  read_token_secret(options);
  read_token_keys(options);
  read_admin_tokens(options);
  read_certificate(options);
  if (options.token_verifier.takes_tokens() && command.count("--anonymous") == 0) {
    options.token_verifier.anonymous = Role::none;
  }
}

void add_play_flags(CLI::App& run, ServeOptions& options) {
  PlayOptions& play = options.play;
  add_number(run, "--max-players", play.max_players, "Players in a world, connected or not", 0,
             1'000'000);
  add_number(run, "--grace", play.grace_seconds, "How long a player may be disconnected", 0, 86'400)
      ->type_name("SECONDS");
  add_number(run, "--command-rate", play.command_rate, "A player's commands per second", 0.1, 1e6);
  add_number(run, "--service-rate", play.service_rate, "A service's commands per second", 0.1, 1e8);
  add_file(run, "--outbox", play.outbox, "Add the outbox's events to a file, as JSON Lines");
  run.add_flag("--udp", options.network.udp,
               "Offer clients a datagram lane, on the client port's number");
}

void add_watch_flags(CLI::App& run, WatchOptions& options) {
  run.add_flag("--watch", options.enabled,
               "Reload when this program, the scene or an asset is saved, and keep the players");
  add_number(run, "--reload-timeout", options.trial_seconds,
             "Time for a new version to show that it runs", 0.1, 3600)
      ->type_name("SECONDS");
}

void add_upgrade_flags(CLI::App& app, OpenOptions& options) {
  add_list(app, "--drop", options.drops, "COMPONENT[.FIELD]",
           "Let saved data go that has no place");
  app.add_flag("--force-replay", options.force_replay,
               "Replay the journal even if the code has changed");
}

void add_save_flags(CLI::App& run, CommandLine& line) {
  SaveOptions& save = line.save;
  CLI::Option* directory =
      run.add_option("--data-dir", save.directory, "Keep the world here, and resume it from here")
          ->type_name("DIR")
          ->check(refuse_empty);
  add_number(run, "--checkpoint-interval", save.checkpoint_seconds, "Time between checkpoints",
             0.01, 86'400)
      ->type_name("SECONDS");
  add_number(run, "--keep-checkpoints", save.kept_checkpoints, "How many are kept", 2, 1'000'000);
  add_number(run, "--sync-interval", save.sync_milliseconds, "Time between syncs of the journal", 1,
             10'000)
      ->type_name("MS");
  add_number(run, "--hash-interval", save.hash_seconds, "Time between the journal's state hashes",
             0, 86'400)
      ->type_name("SECONDS");
  add_upgrade_flags(run, line.open);
  run.add_flag("--replace-scene", line.open.replace_scene,
               "Go on with the scene, parameters and assets that are given, not the saved ones")
      ->needs(directory);
}

}  // namespace orrery::server
