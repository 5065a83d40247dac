#include "runtime/admin_routes.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <orrery/ecs/error.hpp>
#include <orrery/ecs/player.hpp>

#include "base/spelling.hpp"
#include "codec/entity_label.hpp"
#include "exchange/timeline.hpp"
#include "runtime/admin_clients.hpp"
#include "runtime/admin_navigation.hpp"
#include "runtime/admin_reports.hpp"
#include "runtime/host.hpp"

namespace orrery::server {
namespace {

struct Call {
  const AdminRequest* request;
  Host* host;
  /// The part of the path that the route's * stands for.
  std::string_view subject;

  [[nodiscard]] World& world() const { return host->simulation().world(); }
  [[nodiscard]] std::uint64_t tick() const { return world().time().tick; }
  [[nodiscard]] Timeline* timeline() const { return host->state().timeline; }
  [[nodiscard]] Json body() const { return parse_object(request->body); }

  [[nodiscard]] Entity entity() const {
    const Entity entity = entity_named(subject);
    if (!world().alive(entity)) {
      throw Refusal(404, fmt::format("entity {} is not alive", subject));
    }
    return entity;
  }
};

protocol::Answer submit(const Call& call, const Json& edit) {
  if (call.timeline() != nullptr) {
    throw Refusal(409, "a recording cannot be edited");
  }
  if (const std::string& refusal = call.host->sessions().refusal(); !refusal.empty()) {
    throw Refusal(503, refusal);
  }
  protocol::Answer answer =
      call.host->simulation().apply({.kind = Entry::Kind::edit, .text = to_text(edit)});
  if (answer.outcome == protocol::Outcome::rejected) {
    throw Refusal(400, answer.reason);
  }
  call.host->admin().note_edit(answer.tick);
  return answer;
}

// A tick number stands for one state of the world, so even a paused one needs a tick to change.
Json edit_entity(const Call& call, const Json& edit) {
  const protocol::Answer answer = submit(call, edit);
  call.host->owe_tick();
  return {{"id", std::to_string(answer.entity)}, {"tick", answer.tick}};
}

Json switch_system(const Call& call) {
  const Json enabled = call.body().value("enabled", Json());
  if (!enabled.is_boolean()) {
    throw Refusal(400, R"(the body must be {"enabled": true} or {"enabled": false})");
  }
  return {{"tick", submit(call, {{"system", call.subject}, {"enabled", enabled}}).tick}};
}

// A player that only lost its connection would resume.
Json kick_client(const Call& call) {
  constexpr std::size_t max_reason_bytes = sizeof(Kick::reason);
  const ClientId client = whole_number(call.subject, "a client's id");
  const Json reason = call.body().value("reason", Json("an admin has sent it away"));
  const auto* text = reason.get_ptr<const std::string*>();
  if (text == nullptr || text->size() > max_reason_bytes || text->find('\0') != std::string::npos) {
    throw Refusal(400, fmt::format("reason must be text of at most {} bytes", max_reason_bytes));
  }
  if (!call.host->state().clients.has(client)) {
    throw Refusal(404, fmt::format("client {} is not connected", client));
  }
  for (const auto& [own, entity] : call.host->sessions().members(client, client)) {
    if (call.world().has<Player>(entity)) {
      edit_entity(call, {{"update", entity.id()}, {"with", {{"Kick", {{"reason", reason}}}}}});
    }
  }
  call.host->sessions().send_away(client, {protocol::Reason::kicked, *text});
  return {{"id", std::to_string(client)}};
}

Json set_paused(const Call& call, bool paused) {
  call.timeline() != nullptr ? call.timeline()->set_playing(!paused)
                             : call.host->set_paused(paused);
  return {{"tick", call.tick() + (call.host->stepping() ? 1 : 0)}};
}

Json go_to(Timeline& timeline, std::uint64_t tick) {
  if (!timeline.seek(tick)) {
    throw Refusal(400, fmt::format("the recording has ticks {} to {}", timeline.first_tick(),
                                   timeline.last_tick()));
  }
  return {{"tick", tick}};
}

Json step_once(const Call& call) {
  if (call.timeline() != nullptr) {
    return go_to(*call.timeline(), call.timeline()->destination().value_or(call.tick()) + 1);
  }
  call.host->set_paused(true);
  call.host->owe_tick();
  return {{"tick", call.tick() + 1}};
}

Json seek_tick(const Call& call) {
  if (call.timeline() == nullptr) {
    throw Refusal(409, "only a recording can be sought in: see replay --serve");
  }
  return go_to(*call.timeline(), whole_number(call.body().value("tick", Json()).dump(), "tick"));
}

struct Route {
  std::string_view method;
  std::string_view path;
  Json (*handle)(const Call&);
  /// Those that it takes, but for `world`.
  std::array<std::string_view, 8> parameters{};
};

// clang-format off
constexpr std::array routes{
    Route{"GET", "schema", [](const Call& call) -> Json {
      return {{"access", call.request->may_write ? "write" : "read"},
              {"components", report_components(call.world())}};
    }},
    Route{"GET", "entities", [](const Call& call) {
      return search_entities(call.world(), call.request->parameters);
    }, {"with", "without", "text", "archetype", "id", "index", "from", "limit"}},
    Route{"POST", "entities", [](const Call& call) {
      return edit_entity(call, {{"create", call.body()}});
    }},
    Route{"POST", "entities/*/copy", [](const Call& call) {
      return edit_entity(call, {{"copy", call.entity().id()}});
    }},
    Route{"GET", "entities/*/path", [](const Call& call) {
      return report_path(call.world(), call.entity());
    }},
    Route{"GET", "entities/*", [](const Call& call) {
      return report_entity(call.world(), call.entity(), call.request->parameters);
    }, {"from", "limit"}},
    Route{"PATCH", "entities/*", [](const Call& call) {
      return edit_entity(call, {{"update", call.entity().id()}, {"with", call.body()}});
    }},
    Route{"DELETE", "entities/*", [](const Call& call) {
      return edit_entity(call, {{"destroy", call.entity().id()}});
    }},
    Route{"GET", "systems", [](const Call& call) {
      return report_systems(call.host->simulation().schedule(), call.host->costs().per_tick());
    }},
    Route{"PATCH", "systems/*", switch_system},
    Route{"GET", "archetypes", [](const Call& call) {
      return report_archetypes(call.world(), call.request->parameters);
    }, {"from", "limit"}},
    Route{"GET", "ticks", [](const Call& call) -> Json {
      return {{"tick", call.tick()}, {"milliseconds", call.host->admin().tick_times()}};
    }},
    Route{"GET", "clients", [](const Call& call) {
      return report_clients(*call.host, call.request->parameters);
    }, {"from", "limit"}},
    Route{"POST", "clients/*/kick", kick_client},
    Route{"POST", "pause", [](const Call& call) { return set_paused(call, true); }},
    Route{"POST", "resume", [](const Call& call) { return set_paused(call, false); }},
    Route{"POST", "step", step_once},
    Route{"POST", "seek", seek_tick},
};
// clang-format on

/// What the * stands for, if the path fits.
std::optional<std::string_view> match(std::string_view pattern, std::string_view path) {
  const std::size_t star = pattern.find('*');
  if (star == std::string_view::npos) {
    return pattern == path ? std::optional<std::string_view>("") : std::nullopt;
  }
  if (path.size() < pattern.size() || !path.starts_with(pattern.substr(0, star)) ||
      !path.ends_with(pattern.substr(star + 1))) {
    return std::nullopt;
  }
  return path.substr(star, path.size() - pattern.size() + 1);
}

Json dispatch(const AdminRequest& request, Host& host) {
  std::string methods;
  for (const Route& route : routes) {
    const auto subject = match(route.path, request.path);
    if (subject && route.method == request.method) {
      check_parameters({route.parameters.begin(), std::ranges::find(route.parameters, "")},
                       request.parameters);
      return route.handle({&request, &host, *subject});
    }
    methods += subject ? fmt::format("{}{}", methods.empty() ? "" : " or ", route.method) : "";
  }
  throw methods.empty() ? Refusal(404, "there is no such route") : Refusal(405, "use " + methods);
}

}  // namespace

void check_parameters(std::span<const std::string_view> known, const QueryParameters& parameters) {
  for (const auto& [name, value] : parameters) {
    if (name != "world" && std::ranges::find(known, name) == known.end()) {
      throw Refusal(400, unknown_name("parameter", name.substr(0, 100), known));
    }
  }
}

AdminReply answer(const AdminRequest& request, Host& host) {
  try {
    return {200, to_text(dispatch(request, host))};
  } catch (const Refusal& refusal) {
    return refusal.reply();
  } catch (const Error& error) {
    return Refusal(400, error.what()).reply();
  }
}

}  // namespace orrery::server
