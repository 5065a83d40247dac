#include "network/metrics.hpp"

#include <map>

#include <fmt/format.h>

#include <orrery/protocol/json.hpp>
#include <orrery/protocol/printable.hpp>

namespace orrery::server {
namespace {

// With no control characters left, JSON's escapes are the format's.
std::string label(std::string_view name, std::string_view value) {
  return fmt::format("{}={}", name, protocol::json_string(protocol::printable(value)));
}

class Exposition {
 public:
  void add_world(const WorldStatus& status) {
    labels_ = label("world", status.name);
    add("world_up", "1 while the world is running.", status.state ? 1 : 0);
    if (!status.state) {
      return;
    }
    const ServerState& state = *status.state;
    const Readings readings = state.meters.read();
    add("tick", "The number of the last tick.", state.tick.load());
    add_tick_times(readings);
    add("dropped_ticks_total", "Ticks by which the world has fallen behind real time.",
        state.dropped_ticks.load());
    add("entities", "Living entities, not counting prefabs.", state.entities.load());
    add("clients", "Connected clients.", state.feed.clients());
    add("players", "Players, with those in their grace period.", state.players.load());
    add("sent_bytes_total", "Bytes sent to clients.", state.bytes_sent.load());
    add("resyncs_total", "Requests for keyframes from clients that lost step.",
        state.resyncs.load());
    add_datagrams(state.datagrams);
    if (state.welcome.durable) {
      add("journal_lag_seconds", "How long the oldest tick that is not durable has waited.",
          readings.journal_lag_seconds);
    }
    if (state.match.keeps_accounts) {
      add("unconfirmed_accounts", "Accounts with changes that the store has yet to commit.",
          state.match.unconfirmed_accounts.load());
    }
    for (const Readings::System& system : readings.systems) {
      labels_ = label("world", status.name) + "," + label("system", system.name);
      add("system_seconds_total", "Time in a system, summed over the threads.", system.seconds);
      add("system_runs_total", "Ticks in which a system has run.", system.runs);
    }
  }

  void add_refused_packets(std::uint64_t count) {
    family("datagrams_refused_total", "UDP packets that were of no use, or came too fast.",
           "counter") += fmt::format("orrery_datagrams_refused_total {}\n", count);
  }

  [[nodiscard]] std::string text() const {
    std::string all;
    for (const auto& [name, lines] : families_) {
      all += lines;
    }
    return all;
  }

 private:
  /// The samples of one name must stand together.
  std::string& family(std::string_view name, std::string_view help, std::string_view type) {
    std::string& lines = families_[name];
    if (lines.empty()) {
      lines = fmt::format("# HELP orrery_{0} {1}\n# TYPE orrery_{0} {2}\n", name, help, type);
    }
    return lines;
  }

  void add(std::string_view name, std::string_view help, auto value) {
    family(name, help, name.ends_with("_total") ? "counter" : "gauge") +=
        fmt::format("orrery_{}{{{}}} {}\n", name, labels_, value);
  }

  void add_datagrams(const DatagramCounts& counts) {
    add("datagram_clients", "Clients whose datagram lane is in use.", counts.clients.load());
    add("datagrams_received_total", "Datagrams from clients.", counts.received.load());
    add("datagrams_sent_total", "Datagrams to clients.", counts.sent.load());
    add("datagrams_lost_total", "Datagrams that clients have missed.", counts.lost.load());
    add("datagram_sent_bytes_total", "Bytes sent to clients over UDP.", counts.bytes_sent.load());
  }

  void add_tick_times(const Readings& readings) {
    std::string& lines =
        family("tick_seconds", "The time that a tick takes, with its snapshot.", "histogram");
    const auto& bounds = Readings::tick_bounds;
    std::uint64_t count = 0;
    for (std::size_t index = 0; index < readings.ticks.size(); ++index) {
      count += readings.ticks.at(index);
      lines +=
          fmt::format("orrery_tick_seconds_bucket{{{},le=\"{}\"}} {}\n", labels_,
                      index < bounds.size() ? fmt::format("{}", bounds.at(index)) : "+Inf", count);
    }
    lines +=
        fmt::format("orrery_tick_seconds_sum{{{0}}} {1}\norrery_tick_seconds_count{{{0}}} {2}\n",
                    labels_, readings.tick_seconds, count);
  }

  std::string labels_;
  std::map<std::string_view, std::string> families_;
};

}  // namespace

std::string metrics_text(std::span<const WorldStatus> worlds, std::uint64_t refused_packets) {
  Exposition exposition;
  exposition.add_refused_packets(refused_packets);
  for (const WorldStatus& status : worlds) {
    if (!status.name.empty()) {
      exposition.add_world(status);
    }
  }
  return exposition.text();
}

}  // namespace orrery::server
