#include "network/http_matches.hpp"

#include <fmt/format.h>

#include "base/json.hpp"
#include "base/spelling.hpp"
#include "matches/cluster.hpp"

namespace orrery::server {

HttpResponse list_open_matches(const HttpRequest& request, const HttpOptions& options) {
  const std::string name = request.query()["queue"];
  check_client(request, options, name);
  for (const auto& [parameter, value] : request.query()) {
    if (parameter != "queue") {
      throw Refusal(400, unknown_name("parameter", parameter.substr(0, 100),
                                      std::array<std::string_view, 1>{"queue"}));
    }
  }
  if (!name.empty() &&
      (options.cluster == nullptr || options.cluster->matchmaker().queue_named(name) == nullptr)) {
    throw Refusal(404, "there is no queue of that name");
  }
  Json matches = Json::array();
  if (options.cluster != nullptr) {
    if (!options.cluster->store().up()) {
      throw Refusal(503, std::string(store_is_away));
    }
    const Matchmaker& matchmaker = options.cluster->matchmaker();
    for (const QueueRule& queue : matchmaker.queues()) {
      for (const ListedMatch& match : name.empty() || name == queue.name
                                          ? matchmaker.listed(queue)
                                          : std::vector<ListedMatch>()) {
        matches.push_back({{"world", match.world},
                           {"queue", queue.name},
                           {"players", match.players},
                           {"capacity", match.capacity}});
      }
    }
  }
  return HttpResponse::from({200, to_text({{"matches", matches}})});
}

std::string cluster_metrics(const Cluster& cluster) {
  std::string text;
  const auto family = [&](std::string_view name, std::string_view help) -> std::string& {
    return text += fmt::format("# HELP orrery_{0} {1}\n# TYPE orrery_{0} {2}\n", name, help,
                               name.ends_with("_total") ? "counter" : "gauge");
  };
  const auto add = [&](std::string_view name, std::string_view help, std::uint64_t value) {
    family(name, help) += fmt::format("orrery_{} {}\n", name, value);
  };
  add("draining", "1 once the server takes no new match.", cluster.draining() ? 1 : 0);
  if (cluster.store().in_use()) {
    add("store_up", "1 while the store answers.", cluster.store().up() ? 1 : 0);
    add("store_requests_total", "Joins, writes and other requests of the store.",
        cluster.store().transactions());
  }
  if (!cluster.matchmaker().queues().empty()) {
    family("queue_waiting_clients", "Clients of this server that wait in a queue.");
  }
  for (const QueueRule& queue : cluster.matchmaker().queues()) {
    text += fmt::format("orrery_queue_waiting_clients{{queue=\"{}\"}} {}\n", queue.name,
                        cluster.matchmaker().waiting_in(queue));
  }
  return text;
}

}  // namespace orrery::server
