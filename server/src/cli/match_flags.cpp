#include "cli/match_flags.hpp"

#include <orrery/protocol/user_file.hpp>

#include "base/secret.hpp"
#include "base/world_name.hpp"
#include "cli/flag_kinds.hpp"
#include "store/database.hpp"

namespace orrery::server {
namespace {

constexpr std::size_t max_queues = 256;
constexpr std::size_t max_queue_name = 32;
constexpr std::size_t max_match_players = 10'000;

QueueRule queue_from(const std::string& typed) {
  const std::string text = protocol::trimmed(typed);
  const std::size_t equals = text.find('=');
  const std::size_t colon = text.rfind(':');
  const std::string flag = "--queue " + text;
  if (equals == std::string::npos || colon == std::string::npos || colon <= equals + 1) {
    throw InputError(flag + ": expected NAME=SCENE:MIN-MAX, as in duel=skirmish:2-4");
  }
  QueueRule queue{protocol::trimmed(text.substr(0, equals)),
                  protocol::trimmed(text.substr(equals + 1, colon - equals - 1))};
  if (!is_world_name(queue.name) || queue.name.size() > max_queue_name ||
      queue.name == instance_prefix) {
    throw InputError(flag +
                     ": a queue's name has 1 to 32 of the characters A-Z, a-z, 0-9, - and _, and "
                     "is not 'instance'");
  }
  const std::string sizes = text.substr(colon + 1);
  const std::size_t dash = sizes.find('-');
  queue.min_players = read_number<std::size_t>(
      flag + ": MIN is", protocol::trimmed(sizes.substr(0, dash)), 1, max_match_players);
  queue.max_players = read_number(flag + ": MAX is", protocol::trimmed(sizes.substr(dash + 1)),
                                  queue.min_players, max_match_players);
  return queue;
}

std::vector<QueueRule> queues_from(const std::vector<std::string>& values) {
  std::vector<QueueRule> queues;
  for (const std::string& value : values) {
    QueueRule queue = queue_from(value);
    if (std::ranges::count(queues, queue.name, &QueueRule::name) != 0) {
      throw InputError("--queue " + value + ": there is a queue of that name already");
    }
    if (queues.size() == max_queues) {
      throw InputError(fmt::format("--queue: a server may have at most {} queues", max_queues));
    }
    queues.push_back(std::move(queue));
  }
  return queues;
}

bool is_plain_text(std::string_view text) {
  return text.size() <= 255 &&
         std::ranges::all_of(text, [](char letter) { return letter > ' ' && letter <= '~'; });
}

void advertise(const std::string& text, protocol::Destination& address) {
  const bool bracketed = text.starts_with('[');
  const std::size_t end = text.find(bracketed ? ']' : ':');
  address.host = bracketed ? text.substr(1, end - 1) : text.substr(0, end);
  std::string ports = end == std::string::npos ? "" : text.substr(end + (bracketed ? 1 : 0));
  if (address.host.empty() || !is_plain_text(text) ||
      text.find_first_of("/@,") != std::string::npos || (bracketed && end == std::string::npos) ||
      std::ranges::count(ports, ':') > 2 || (!ports.empty() && ports.front() != ':')) {
    throw InputError(
        "--advertise " + text +
        ": expected HOST, HOST:PORT or HOST:PORT:HTTP_PORT, with an IPv6 address in []");
  }
  for (std::uint16_t* port : {&address.port, &address.http_port}) {
    if (!ports.empty()) {
      const std::size_t next = std::min(ports.find(':', 1), ports.size());
      *port = read_number<std::uint16_t>("--advertise " + text + ": a port is",
                                         ports.substr(1, next - 1), 1, 65'535);
      ports.erase(0, next);
    }
  }
}

std::string check_websocket_url(const std::string& text) {
  return (text.starts_with("ws://") || text.starts_with("wss://")) && is_plain_text(text)
             ? ""
             : "expected a URL of at most 255 bytes, such as wss://b.example.com/ws";
}

}  // namespace

void add_match_flags(CLI::App& run, MatchOptions& options) {
  run.add_option_function<std::vector<std::string>>(
         "--queue",
         [&options](const std::vector<std::string>& all) { options.queues = queues_from(all); },
         "Matches of that scene, for MIN to MAX players; may be repeated")
      ->type_name("NAME=SCENE:MIN-MAX")
      ->allow_extra_args(false)
      ->take_all();
  run.add_option_function<std::string>(
         "--empty-world-timeout",
         [&options](const std::string& text) {
           options.idle_seconds = read_number("--empty-world-timeout", text, 0.0, 1e8);
         },
         "End an added world that is empty this long, or with 0 never; by default only a match, "
         "after 60")
      ->type_name("SECONDS");
  add_number(run, "--keep-finished", options.kept_finished,
             "How many ended worlds are kept for replay", 0, 100'000);
  add_file(run, "--store-file", options.store_file,
           "A file with the address of the store that servers share; or ORRERY_STORE");
  add_number(run, "--lease-timeout", options.lease_seconds,
             "Time for a server to give up an account, before it is presumed dead", 0.5, 600)
      ->type_name("SECONDS");
  run.add_option_function<std::string>(
         "--advertise",
         [&options](const std::string& text) { advertise(text, options.advertised); },
         "Where other servers send clients to reach this one")
      ->type_name("HOST[:PORT[:HTTP_PORT]]");
  run.add_option("--advertise-url", options.advertised.url,
                 "The same for WebSockets, behind a proxy")
      ->type_name("URL")
      ->check(check_websocket_url);
}

void read_store_address(MatchOptions& options) {
  options.store = read_secret(options.store_file, "ORRERY_STORE", 0);
  // Or a variable that was never set would quietly give each server a store of its own.
  if (options.store.empty() &&
      (!options.store_file.empty() || std::getenv("ORRERY_STORE") != nullptr)) {
    throw InputError((options.store_file.empty() ? "ORRERY_STORE" : options.store_file) +
                     " is empty");
  }
  if (!options.store.empty()) {
    StoreAddress::parse(options.store);
  }
}

}  // namespace orrery::server
