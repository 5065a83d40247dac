#include "lua/api.hpp"

#include <array>
#include <cmath>
#include <stdexcept>

#include <fmt/format.h>

#include <orrery/protocol/printable.hpp>

#include "lua/tables.hpp"
#include "scripted_bot.hpp"

namespace orrery::bots {
namespace {

using Phase = Bot::Phase;
/// Takes its arguments from the stack, and returns how many results it has pushed.
using Function = int(lua_State*, ScriptedBot&);

template <Function Body>
int callable(lua_State* lua) {
  try {
    return Body(lua, *static_cast<ScriptedBot*>(lua_touserdata(lua, lua_upvalueindex(1))));
  } catch (const std::exception& error) {
    return luaL_error(lua, "%s", error.what());
  }
}

int no_results(lua_State* /*lua*/, ScriptedBot& /*actor*/) { return 0; }

/// Ends the turn. In the next, `Then` finishes the call, with the same stack.
template <Function Then = no_results>
int yield_until(lua_State* lua, ScriptedBot& scripted, std::function<bool()> condition,
                double seconds = ScriptedBot::for_ever) {
  scripted.await(std::move(condition), seconds);
  return lua_yieldk(lua, 0, 0, [](lua_State* resumed, int /*status*/, lua_KContext /*context*/) {
    return callable<Then>(resumed);
  });
}

auto in_phase(ScriptedBot& scripted, Phase phase) {
  return [&scripted, phase] { return scripted.bot().phase() == phase; };
}

double seconds_at(lua_State* lua, int index) {
  const double seconds = luaL_optnumber(lua, index, ScriptedBot::for_ever);
  luaL_argcheck(lua, !std::isnan(seconds), index, "it is not a number");
  return std::max(0.0, seconds);
}

int results(lua_State* lua, std::initializer_list<protocol::Scalar> values) {
  for (const protocol::Scalar& value : values) {
    push(lua, value);
  }
  return static_cast<int>(values.size());
}

int no_value(lua_State* lua) {
  lua_pushnil(lua);
  return 1;
}

// Connections.

int after_connect(lua_State* /*lua*/, ScriptedBot& scripted) {
  if (!scripted.bot().mistake().empty()) {
    throw std::invalid_argument(scripted.bot().mistake());
  }
  return 0;
}

int api_connect(lua_State* lua, ScriptedBot& scripted) {
  Bot::Role role;
  if (!lua_isnoneornil(lua, 1)) {
    const OptionTable table(lua, 1, {"join", "service", "token", "world", "view"});
    if (table.fetch("join", LUA_TTABLE)) {
      role.join = fields_at(lua, -1);
    }
    role.service = table.text("service").value_or("");
    role.token = table.text("token");
    role.world = table.text("world");
    role.view = !table.fetch("view", LUA_TBOOLEAN) || lua_toboolean(lua, -1) != 0;
  }
  scripted.bot().connect(role);
  return yield_until<after_connect>(
      lua, scripted, [&scripted] { return scripted.bot().phase() != Phase::joining; });
}

int api_set_token(lua_State* lua, ScriptedBot& scripted) {
  scripted.bot().set_token(luaL_checkstring(lua, 1));
  return 0;
}

int api_disconnect(lua_State* /*lua*/, ScriptedBot& scripted) {
  scripted.bot().disconnect();
  return 0;
}

int api_resume(lua_State* lua, ScriptedBot& scripted) {
  scripted.bot().resume();
  return yield_until(lua, scripted, in_phase(scripted, Phase::online));
}

int api_leave(lua_State* lua, ScriptedBot& scripted) {
  scripted.bot().leave();
  return yield_until(lua, scripted, in_phase(scripted, Phase::offline));
}

int api_throttle(lua_State* lua, ScriptedBot& scripted) {
  const double rate = luaL_optnumber(lua, 1, HUGE_VAL);
  luaL_argcheck(lua, rate >= 1, 1, "at least 1 byte a second, or nil for no limit");
  scripted.bot().throttle(std::isinf(rate) ? std::nullopt : std::optional(rate));
  return 0;
}

int api_server(lua_State* lua, ScriptedBot& scripted) {
  const protocol::Welcome& server = scripted.bot().session().server();
  push_fields(lua, {{"scene", server.scene},
                    {"tick_rate", std::uint64_t{server.tick_rate}},
                    {"takes_players", find_struct(server.structs, protocol::Use::join).has_value()},
                    {"min_x", server.extent.min_x},
                    {"min_z", server.extent.min_z},
                    {"max_x", server.extent.max_x},
                    {"max_z", server.extent.max_z}});
  return 1;
}

int api_world(lua_State* lua, ScriptedBot& scripted) {
  return results(lua, {scripted.bot().session().route().world()});
}

int api_moves(lua_State* lua, ScriptedBot& scripted) {
  return results(lua, {scripted.bot().session().route().moves()});
}

// Time.

int api_wait(lua_State* lua, ScriptedBot& scripted) {
  luaL_checknumber(lua, 1);
  return yield_until(lua, scripted, [] { return false; }, seconds_at(lua, 1));
}

int api_time(lua_State* lua, ScriptedBot& scripted) {
  return results(lua, {Seconds(Clock::now() - scripted.context().started).count()});
}

int api_tick(lua_State* lua, ScriptedBot& scripted) {
  return results(lua, {scripted.bot().session().replica().tick()});
}

int api_snapshot(lua_State* lua, ScriptedBot& scripted) {
  scripted.bot().require_connected();
  const client::Statistics& statistics = scripted.bot().session().statistics();
  return yield_until<api_tick>(lua, scripted, [&statistics, before = statistics.snapshots] {
    return statistics.snapshots != before;
  });
}

// The replica.

const client::Replica& replica_of(ScriptedBot& scripted) {
  if (!scripted.assignment().decodes) {
    throw std::invalid_argument("--decode has left this bot no replica: ask bot.decodes first");
  }
  return scripted.bot().session().replica();
}

std::size_t component_at(lua_State* lua, int index, const client::Replica& replica) {
  const std::string_view name = text_at(lua, index);
  if (const auto component = protocol::find_component(replica.schema(), name)) {
    return *component;
  }
  throw std::invalid_argument(fmt::format("the server replicates no component named '{}'", name));
}

int api_view(lua_State* lua, ScriptedBot& scripted) {
  std::vector<protocol::View> views;
  for (int index = 1; index <= lua_gettop(lua); ++index) {
    views.push_back(view_at(lua, index));
  }
  scripted.bot().set_views(std::move(views));
  return 0;
}

int api_in_step(lua_State* lua, ScriptedBot& scripted) {
  return results(lua, {scripted.bot().session().in_step()});
}

int api_entity(lua_State* lua, ScriptedBot& scripted) {
  const std::uint64_t entity = scripted.bot().session().participant().entity();
  return entity != 0 ? results(lua, {entity}) : no_value(lua);
}

int api_predicted(lua_State* lua, ScriptedBot& scripted) {
  const client::Session& session = scripted.bot().session();
  protocol::Fields position;
  for (const char* axis : {"x", "y", "z"}) {
    const client::Predictor* predictor = session.predictor();
    const std::optional<double> number =
        predictor != nullptr ? predictor->number(session.participant().entity(), "Position", axis)
                             : std::nullopt;
    if (!number) {
      return no_value(lua);
    }
    position.emplace_back(axis, *number);
  }
  push_fields(lua, position);
  return 1;
}

int api_get(lua_State* lua, ScriptedBot& scripted) {
  const client::Replica& replica = replica_of(scripted);
  const std::size_t component = component_at(lua, 2, replica);
  const auto entity = replica.find(static_cast<std::uint64_t>(luaL_optinteger(lua, 1, 0)));
  if (!entity || !entity->enabled(component)) {
    return no_value(lua);
  }
  push_component(lua, *entity, replica.schema(), component);
  return 1;
}

int api_entities(lua_State* lua, ScriptedBot& scripted) {
  const client::Replica& replica = replica_of(scripted);
  const bool all = lua_isnoneornil(lua, 1);
  const std::size_t component = all ? 0 : component_at(lua, 1, replica);
  std::vector<std::uint64_t> ids;
  replica.each([&](client::EntityView entity) {
    if (all || entity.enabled(component)) {
      ids.push_back(entity.id());
    }
  });
  std::ranges::sort(ids);
  lua_createtable(lua, static_cast<int>(ids.size()), 0);
  for (lua_Integer nth = 0; const std::uint64_t id : ids) {
    push(lua, id);
    lua_rawseti(lua, -2, ++nth);
  }
  return 1;
}

int api_nearest(lua_State* lua, ScriptedBot& scripted) {
  const client::Session& session = scripted.bot().session();
  const client::Replica& replica = replica_of(scripted);
  const std::size_t component = component_at(lua, 1, replica);
  const double x = luaL_checknumber(lua, 2);
  const double z = luaL_checknumber(lua, 3);
  const auto x_field = protocol::find_field(replica.schema(), "Position", "x");
  const auto z_field = protocol::find_field(replica.schema(), "Position", "z");
  if (!x_field || !z_field) {
    throw std::invalid_argument("the server replicates no Position");
  }
  const std::vector<protocol::FieldSchema>& fields = replica.schema()[x_field->component].fields;
  const std::uint64_t own = session.participant().entity();
  std::pair<double, std::uint64_t> best{HUGE_VAL, 0};
  replica.each([&, x_at = *x_field, z_at = *z_field](client::EntityView entity) {
    const std::span<const protocol::Word> words = entity.words(x_at.component);
    if (words.empty()) {
      return;
    }
    const double dx = protocol::to_number(words[x_at.field], fields[x_at.field]) - x;
    // Most are ruled out by x alone.
    if (dx * dx <= best.first && entity.enabled(component) && entity.id() != own) {
      const double dz = protocol::to_number(words[z_at.field], fields[z_at.field]) - z;
      best = std::min(best, {(dx * dx) + (dz * dz), entity.id()});
    }
  });
  return best.second != 0 ? results(lua, {best.second, std::sqrt(best.first)}) : no_value(lua);
}

// Playing.

std::vector<protocol::Struct> inputs_in(lua_State* lua) {
  std::vector<protocol::Struct> inputs;
  for (int index = 1; index <= lua_gettop(lua); index += 2) {
    inputs.push_back({std::string(text_at(lua, index)), fields_at(lua, index + 1)});
  }
  return inputs;
}

int api_input(lua_State* lua, ScriptedBot& scripted) {
  return results(lua, {scripted.bot().send_input(inputs_in(lua))});
}

int api_pace_input(lua_State* lua, ScriptedBot& scripted) {
  return results(lua, {std::uint64_t{scripted.bot().pace_input(inputs_in(lua))}});
}

protocol::Struct command_in(lua_State* lua) {
  const auto data = std::as_bytes(std::span(lua_isnoneornil(lua, 3) ? "" : text_at(lua, 3)));
  return {std::string(text_at(lua, 1)), fields_at(lua, 2), {data.begin(), data.end()}};
}

int api_send(lua_State* lua, ScriptedBot& scripted) {
  if (scripted.bot().may_send()) {
    return results(lua, {scripted.bot().send(command_in(lua))});
  }
  scripted.bot().require_connected();
  return yield_until<api_send>(lua, scripted, [&scripted] { return scripted.bot().may_send(); });
}

int push_answer(lua_State* lua, ScriptedBot& scripted) {
  const protocol::Answer& answer = scripted.bot().last_answer();
  const bool accepted = answer.outcome != protocol::Outcome::rejected;
  protocol::Fields fields{{"accepted", accepted}, {"tick", answer.tick}};
  if (!accepted) {
    fields.emplace_back("reason", answer.reason);
  }
  if (answer.entity != 0) {
    fields.emplace_back("entity", answer.entity);
  }
  push_fields(lua, fields);
  return 1;
}

template <Function Then>
int api_flush(lua_State* lua, ScriptedBot& scripted) {
  scripted.bot().require_connected();
  return yield_until<Then>(lua, scripted, [&scripted] { return scripted.bot().commands_done(); });
}

int api_command(lua_State* lua, ScriptedBot& scripted) {
  scripted.bot().require_connected();
  scripted.bot().send(command_in(lua));
  return api_flush<push_answer>(lua, scripted);
}

std::string event_name_in(lua_State* lua) { return luaL_optstring(lua, 1, ""); }

int push_event(lua_State* lua, ScriptedBot& scripted) {
  const std::optional<Bot::Event> event = scripted.bot().take_event(event_name_in(lua));
  if (!event) {
    return no_value(lua);
  }
  push_fields(lua, event->value.fields);
  return 1 + results(lua, {event->value.name, event->tick});
}

int api_event(lua_State* lua, ScriptedBot& scripted) {
  const std::string name = event_name_in(lua);
  const double seconds = seconds_at(lua, 2);
  if (!name.empty() &&
      !find_struct(scripted.bot().session().server().structs, protocol::Use::event, name)) {
    throw std::invalid_argument(fmt::format("the server has no event named '{}'", name));
  }
  if (seconds == 0 || scripted.bot().has_event(name)) {
    return push_event(lua, scripted);
  }
  return yield_until<push_event>(
      lua, scripted, [&scripted, name] { return scripted.bot().has_event(name); }, seconds);
}

// Reporting.

std::string_view metric_name_in(lua_State* lua, WorkerContext& context) {
  constexpr std::size_t most_names = 100;
  const std::string_view name = text_at(lua, 1);
  if (!context.metric_names.contains(name)) {
    luaL_argcheck(lua, metric::is_valid_name(name), 1, "use 1 to 64 letters, digits or _");
    const bool is_free = !metric::is_built_in(metric::script_key(name));
    luaL_argcheck(lua, is_free, 1, "that name is built in");
    luaL_argcheck(lua, context.metric_names.size() < most_names, 1, "there are 100 names already");
    context.metric_names.emplace(name);
  }
  return name;
}

template <void (Metrics::*Note)(std::string_view, double)>
int note_metric(lua_State* lua, ScriptedBot& scripted, double value) {
  luaL_argcheck(lua, value >= 0 && value <= Histogram::largest_value, 2, "it must be 0 to 1e15");
  const std::string_view name = metric_name_in(lua, scripted.context());
  scripted.context().collector.write([&](MetricsCollector::Notes& notes) {
    (notes.metrics.*Note)(metric::script_key(name), value);
  });
  return 0;
}

int api_count(lua_State* lua, ScriptedBot& scripted) {
  return note_metric<&Metrics::add>(lua, scripted, luaL_optnumber(lua, 2, 1));
}

int api_record(lua_State* lua, ScriptedBot& scripted) {
  return note_metric<&Metrics::record>(lua, scripted, luaL_checknumber(lua, 2));
}

int api_print(lua_State* lua, ScriptedBot& scripted) {
  constexpr std::size_t longest_line = 4096;
  std::string line;
  for (int index = 1; index <= lua_gettop(lua) && line.size() < longest_line; ++index) {
    luaL_tolstring(lua, index, nullptr);
    line.append(" ").append(text_at(lua, -1).substr(0, longest_line));
    lua_pop(lua, 1);
  }
  fmt::print(stderr, "bot {}:{}\n", scripted.assignment().bot, protocol::printable(line));
  return 0;
}

constexpr auto api_functions = std::to_array<luaL_Reg>({
    {"connect", callable<api_connect>},
    {"set_token", callable<api_set_token>},
    {"disconnect", callable<api_disconnect>},
    {"resume", callable<api_resume>},
    {"leave", callable<api_leave>},
    {"throttle", callable<api_throttle>},
    {"server", callable<api_server>},
    {"world", callable<api_world>},
    {"moves", callable<api_moves>},
    {"wait", callable<api_wait>},
    {"time", callable<api_time>},
    {"tick", callable<api_tick>},
    {"snapshot", callable<api_snapshot>},
    {"view", callable<api_view>},
    {"in_step", callable<api_in_step>},
    {"entity", callable<api_entity>},
    {"get", callable<api_get>},
    {"predicted", callable<api_predicted>},
    {"entities", callable<api_entities>},
    {"nearest", callable<api_nearest>},
    {"input", callable<api_input>},
    {"pace_input", callable<api_pace_input>},
    {"send", callable<api_send>},
    {"flush", callable<api_flush<no_results>>},
    {"command", callable<api_command>},
    {"event", callable<api_event>},
    {"count", callable<api_count>},
    {"record", callable<api_record>},
    {nullptr, nullptr},
});

}  // namespace

void install_api(lua_State* lua, ScriptedBot& scripted) {
  const RunOptions& run_options = scripted.context().run_options;
  protocol::Fields constants{{"id", scripted.assignment().bot},
                             {"decodes", scripted.assignment().decodes}};
  if (run_options.view) {
    constants.emplace_back("view_size", *run_options.view);
  }
  push_fields(lua, constants);
  push_fields(lua, {run_options.parameters.begin(), run_options.parameters.end()});
  lua_setfield(lua, -2, "params");
  lua_pushlightuserdata(lua, &scripted);
  luaL_setfuncs(lua, api_functions.data(), 1);
  lua_setglobal(lua, "bot");

  lua_pushlightuserdata(lua, &scripted);
  lua_pushcclosure(lua, callable<api_print>, 1);
  lua_setglobal(lua, "print");
}

}  // namespace orrery::bots
