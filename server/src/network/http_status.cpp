#include "network/http_status.hpp"

#include <algorithm>

#include <orrery/protocol/printable.hpp>

#include "base/json.hpp"
#include "exchange/timeline.hpp"

namespace orrery::server {
namespace {

constexpr std::chrono::seconds unhealthy_after{5};

std::string stall_of(const WorldStatus& world, bool first, TimePoint now) {
  if (first && world.stage == WorldStatus::Stage::failed) {
    return world.why_not_running();
  }
  return world.state && now - world.state->last_tick_at.load() > unhealthy_after
             ? "the world has stopped ticking"
             : "";
}

// Anyone may ask, so it leaves out the path that comes before the cause.
std::string trouble_of(const WorldStatus& world, bool first, TimePoint now) {
  if (std::string stall = stall_of(world, first, now); !stall.empty()) {
    return stall;
  }
  if (!world.state) {
    return world.unopened ? "the world is saved, but could not be opened" : "";
  }
  const std::string trouble = world.state->meters.read().trouble;
  const std::size_t colon = trouble.rfind(": ");
  return trouble.empty() ? ""
                         : "the world is not being saved: " +
                               trouble.substr(colon == std::string::npos ? 0 : colon + 2);
}

Json figures_of(const ServerState& state) {
  const Timeline* timeline = state.timeline;
  // It is read first, so that the tick is the one arrived at. A seek may also replace the world.
  const bool seeking = timeline != nullptr && (timeline->destination() || state.closed);
  const std::chrono::duration<double> silence = Clock::now() - state.last_tick_at.load();
  Json body{
      {"world", state.name},
      {"scene", state.welcome.scene},
      {"tick", state.tick.load()},
      {"tick_rate", state.welcome.tick_rate},
      {"dropped_ticks", state.dropped_ticks.load()},
      {"entities", state.entities.load()},
      {"clients", state.feed.clients()},
      {"players", state.players.load()},
      {"bytes_sent", state.bytes_sent.load()},
      {"paused", timeline != nullptr ? !timeline->playing() : state.paused.load()},
      {"silent_seconds", std::max(0.0, silence.count())},
  };
  if (state.welcome.durable) {
    body["durable_tick"] = state.durable_tick.load();
  }
  if (timeline != nullptr) {
    body["replay"] = {{"first_tick", timeline->first_tick()},
                      {"last_tick", timeline->last_tick()},
                      {"seeking", seeking}};
  }
  return body;
}

HttpResponse first_fault(std::span<const WorldStatus> worlds, TimePoint now,
                         std::string (*fault_of)(const WorldStatus&, bool, TimePoint)) {
  for (const WorldStatus& world : worlds) {
    if (const std::string fault = fault_of(world, &world == worlds.data(), now); !fault.empty()) {
      return {503,
              protocol::printable(worlds.size() > 1 ? world.name + ": " + fault : fault) + "\n"};
    }
  }
  return {200, "ok\n"};
}

}  // namespace

HttpResponse liveness_of(std::span<const WorldStatus> worlds, TimePoint now) {
  return first_fault(worlds, now, stall_of);
}

HttpResponse health_of(std::span<const WorldStatus> worlds, TimePoint now) {
  return first_fault(worlds, now, trouble_of);
}

HttpResponse status_of(const ServerState& state) {
  return HttpResponse::from({200, to_text(figures_of(state))});
}

HttpResponse list_worlds(std::span<const WorldStatus> worlds) {
  Json list = Json::array();
  for (const WorldStatus& world : worlds) {
    Json entry{{"name", world.name}, {"state", world.stage_name()}};
    if (world.state) {
      entry.update(figures_of(*world.state));
      entry.erase("world");
    } else if (world.stage == WorldStatus::Stage::failed) {
      entry["error"] = world.problem;
      entry["failure"] = describe_failure(world);
    }
    list.push_back(std::move(entry));
  }
  return HttpResponse::from({200, to_text({{"worlds", std::move(list)}})});
}

HttpResponse extent_of(const ServerState& state) {
  const auto [min_x, min_z, max_x, max_z] = state.feed.progress().extent;
  const Json extent{{"min_x", min_x}, {"min_z", min_z}, {"max_x", max_x}, {"max_z", max_z}};
  return HttpResponse::from({200, to_text({{"extent", min_x < max_x ? extent : Json()}})});
}

std::shared_ptr<ServerState> running(const std::optional<WorldStatus>& status, Asker asker) {
  if (!status || !status->state) {
    throw refusal_for(status, asker);
  }
  return status->state;
}

}  // namespace orrery::server
