#include "runtime/admin_clients.hpp"

#include <cmath>

#include <orrery/server/command.hpp>

#include "runtime/admin_reports.hpp"
#include "runtime/host.hpp"

namespace orrery::server {
namespace {

Json describe_views(std::span<const Window> windows, const Grid& grid) {
  // The outermost cells reach to infinity.
  const Cell lowest = grid.containing(-HUGE_VAL, -HUGE_VAL);
  const Cell highest = grid.containing(HUGE_VAL, HUGE_VAL);
  const auto edge = [&](std::int32_t cell, std::int32_t outermost, double beyond) {
    return cell == outermost ? Json() : Json((cell + beyond) * grid.side());
  };
  Json views = Json::array();
  for (const Window& window : windows) {
    if (const auto [low, high] = window.cells; window.cells.area() != 0) {
      views.push_back({{"min_x", edge(low.x, lowest.x, 0)},
                       {"min_z", edge(low.z, lowest.z, 0)},
                       {"max_x", edge(high.x, highest.x, 1)},
                       {"max_z", edge(high.z, highest.z, 1)},
                       {"tier", window.tier}});
    }
  }
  return views;
}

Json describe_client(const ClientRow& row, TimePoint now) {
  const LinkFigures& link = row.link;
  using Milliseconds = std::chrono::duration<double, std::milli>;
  return {{"id", std::to_string(row.id)},
          {"name", row.name},
          {"address", row.address},
          {"subject", row.subject},
          {"role", "spectator"},
          {"entity", nullptr},
          {"seconds", std::chrono::duration<double>(now - row.since).count()},
          {"round_trip_milliseconds",
           link.round_trip ? Json(Milliseconds(*link.round_trip).count()) : Json()},
          {"bytes_per_second", std::round(link.bytes_per_second)},
          {"bytes_sent", link.bytes_sent},
          {"lag_ticks", or_null(link.lag_ticks)},
          {"views", Json::array()}};
}

}  // namespace

Json report_clients(Host& host, const QueryParameters& parameters) {
  const Page page(parameters, UINT64_MAX);
  std::vector<ClientRow> rows = host.state().clients.page(page.from, page.limit + 1);
  Json report{
      {"clients", Json::array()}, {"total", host.state().feed.clients()}, {"next", nullptr}};
  if (rows.size() > page.limit) {
    report["next"] = rows.back().id;
    rows.pop_back();
  }
  if (rows.empty()) {
    return report;
  }

  std::map<ClientId, Json> clients;
  for (const TimePoint now = Clock::now(); const ClientRow& row : rows) {
    clients[row.id] = describe_client(row, now);
  }
  for (const auto& [client, entity] : host.sessions().members(rows.front().id, rows.back().id)) {
    if (const auto found = clients.find(client); found != clients.end()) {
      found->second["role"] = host.simulation().world().has<Service>(entity) ? "service" : "player";
      found->second["entity"] = std::to_string(entity.id());
    }
  }
  for (const EventWatcher& watcher : host.publisher().watchers()) {
    if (const auto found = clients.find(watcher.client); found != clients.end()) {
      found->second["views"] = describe_views(watcher.windows, host.publisher().grid());
    }
  }
  for (auto& [id, client] : clients) {
    report["clients"].push_back(std::move(client));
  }
  return report;
}

}  // namespace orrery::server
