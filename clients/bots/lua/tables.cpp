#include "lua/tables.hpp"

#include <algorithm>
#include <charconv>
#include <stdexcept>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace orrery::bots {
namespace {

using protocol::Scalar;
using protocol::ValueKind;

/// Pushes the key for the first part of a path, and takes that part off.
void push_key(lua_State* lua, std::string_view& path) {
  const std::string_view part = path.substr(0, path.find_first_of(".[", 1));
  path.remove_prefix(part.size());
  if (std::uint32_t index = 0; part.starts_with('[')) {
    std::from_chars(part.begin() + 1, part.end(), index);
    lua_pushinteger(lua, lua_Integer{index} + 1);
  } else {
    push(lua, std::string(part.substr(part.starts_with('.') ? 1 : 0)));
  }
}

void set_path(lua_State* lua, std::string_view path, const Scalar& value) {
  lua_pushvalue(lua, -1);
  for (push_key(lua, path); !path.empty(); push_key(lua, path)) {
    lua_pushvalue(lua, -1);
    if (lua_rawget(lua, -3) != LUA_TTABLE) {
      lua_pop(lua, 1);
      lua_newtable(lua);
      lua_pushvalue(lua, -2);
      lua_pushvalue(lua, -2);
      lua_rawset(lua, -5);
    }
    lua_replace(lua, -3);
    lua_pop(lua, 1);
  }
  push(lua, value);
  lua_rawset(lua, -3);
  lua_pop(lua, 1);
}

Scalar scalar_in(protocol::Word word, const protocol::FieldSchema& field) {
  if (const std::string_view name = field.name_of(word); !name.empty()) {
    return std::string(name);
  }
  switch (field.kind) {
    case ValueKind::boolean:
      return word != 0;
    case ValueKind::float32:
    case ValueKind::float64:
      return protocol::to_number(word, field);
    default:
      return word;
  }
}

void push_element(lua_State* lua, client::EntityView entity, const protocol::Schema& schema,
                  std::size_t component, std::size_t element) {
  const std::vector<protocol::FieldSchema>& fields = schema[component].fields;
  lua_createtable(lua, 0, static_cast<int>(fields.size()));
  for (std::size_t first = 0; first < fields.size();
       first = protocol::end_of_value(fields, first)) {
    const protocol::FieldIndex field{component, first};
    // The server may have come back without it.
    if (const std::optional<protocol::Word> word = entity.word(field, element)) {
      const std::optional<std::string> text = entity.text(field, element);
      set_path(lua, fields[first].name, text ? *text : scalar_in(*word, fields[first]));
    }
  }
}

Scalar scalar_on_top(lua_State* lua, const std::string& path) {
  switch (lua_type(lua, -1)) {
    case LUA_TBOOLEAN:
      return lua_toboolean(lua, -1) != 0;
    case LUA_TNUMBER:
      return lua_isinteger(lua, -1) != 0 ? Scalar(std::int64_t{lua_tointeger(lua, -1)})
                                         : Scalar(lua_tonumber(lua, -1));
    case LUA_TSTRING:
      return std::string(text_at(lua, -1));
    default:
      throw std::invalid_argument(fmt::format("'{}' cannot be a {}", path, luaL_typename(lua, -1)));
  }
}

/// Of the table on top of the stack. `entries` counts tables too, since one may hold itself.
void gather(lua_State* lua, const std::string& path, protocol::Fields& fields,
            std::size_t& entries) {
  luaL_checkstack(lua, 3, nullptr);
  for (lua_pushnil(lua); lua_next(lua, -2) != 0; lua_pop(lua, 1)) {
    if (++entries > 4 * protocol::max_fields || path.size() > protocol::max_text_bytes) {
      throw std::invalid_argument("the table is too large, or nested too deeply");
    }
    std::string name;
    if (lua_isinteger(lua, -2) != 0 && lua_tointeger(lua, -2) > 0) {
      name = fmt::format("{}[{}]", path, lua_tointeger(lua, -2) - 1);
    } else if (lua_type(lua, -2) == LUA_TSTRING) {
      name = fmt::format("{}{}{:.256}", path, path.empty() ? "" : ".", text_at(lua, -2));
    } else {
      throw std::invalid_argument("a key must be a field's name, or a position from 1");
    }
    if (lua_istable(lua, -1)) {
      gather(lua, name, fields, entries);
    } else {
      fields.emplace_back(name, scalar_on_top(lua, name));
    }
  }
}

}  // namespace

void push(lua_State* lua, const Scalar& scalar) {
  std::visit(
      [lua]<class T>(const T& value) {
        if constexpr (std::is_same_v<T, bool>) {
          lua_pushboolean(lua, value ? 1 : 0);
        } else if constexpr (std::is_integral_v<T>) {
          lua_pushinteger(lua, static_cast<lua_Integer>(value));
        } else if constexpr (std::is_same_v<T, double>) {
          lua_pushnumber(lua, value);
        } else {
          lua_pushlstring(lua, value.data(), value.size());
        }
      },
      scalar);
}

void push_fields(lua_State* lua, const protocol::Fields& fields) {
  lua_createtable(lua, 0, static_cast<int>(fields.size()));
  for (const auto& [path, value] : fields) {
    set_path(lua, path, value);
  }
}

void push_component(lua_State* lua, client::EntityView entity, const protocol::Schema& schema,
                    std::size_t component) {
  if (!schema[component].buffer) {
    push_element(lua, entity, schema, component, 0);
    return;
  }
  lua_newtable(lua);
  for (std::size_t element = 0; element < entity.elements(component); ++element) {
    push_element(lua, entity, schema, component, element);
    lua_rawseti(lua, -2, static_cast<lua_Integer>(element) + 1);
  }
}

std::string_view text_at(lua_State* lua, int index) {
  std::size_t size = 0;
  const char* text = luaL_checklstring(lua, index, &size);
  return {text, size};
}

protocol::Fields fields_at(lua_State* lua, int index) {
  protocol::Fields fields;
  if (!lua_isnoneornil(lua, index)) {
    luaL_checktype(lua, index, LUA_TTABLE);
    std::size_t entries = 0;
    lua_pushvalue(lua, index);
    gather(lua, "", fields, entries);
    lua_pop(lua, 1);
  }
  return fields;
}

protocol::View view_at(lua_State* lua, int index) {
  const OptionTable table(lua, index,
                          {"x", "z", "size", "width", "depth", "follow", "tier", "components"});
  const double size = table.number("size").value_or(protocol::View().width);
  protocol::View view{table.number("x").value_or(0), table.number("z").value_or(0),
                      table.number("width").value_or(size), table.number("depth").value_or(size)};
  const int top = lua_gettop(lua);
  if (table.fetch("follow", LUA_TNUMBER)) {
    view.follow = static_cast<std::uint64_t>(lua_tointeger(lua, -1));
  }
  if (table.fetch("tier", LUA_TNUMBER)) {
    // One that is out of range stays so, for the session to refuse.
    view.tier = static_cast<std::uint8_t>(
        std::min<lua_Unsigned>(static_cast<lua_Unsigned>(lua_tointeger(lua, -1)), 255));
  }
  if (table.fetch("components", LUA_TTABLE)) {
    for (lua_Integer nth = 1; lua_rawgeti(lua, -1, nth) == LUA_TSTRING &&
                              view.components.size() <= protocol::max_view_components;
         ++nth) {
      view.components.emplace_back(text_at(lua, -1));
      lua_pop(lua, 1);
    }
  }
  lua_settop(lua, top);
  return view;
}

OptionTable::OptionTable(lua_State* lua, int index, std::initializer_list<std::string_view> names)
    : lua_(lua), index_(index) {
  luaL_checktype(lua, index, LUA_TTABLE);
  for (lua_pushnil(lua); lua_next(lua, index) != 0; lua_pop(lua, 1)) {
    const std::string_view name = lua_type(lua, -2) == LUA_TSTRING ? text_at(lua, -2) : "";
    if (std::ranges::find(names, name) == names.end()) {
      throw std::invalid_argument(fmt::format("there is no option '{}' (there are {})", name,
                                              fmt::join(names.begin(), names.end(), ", ")));
    }
  }
}

bool OptionTable::fetch(const char* name, int type) const {
  const int found = lua_getfield(lua_, index_, name);
  if (found == LUA_TNIL) {
    lua_pop(lua_, 1);
  } else if (found != type) {
    throw std::invalid_argument(fmt::format("'{}' must be a {}", name, lua_typename(lua_, type)));
  }
  return found == type;
}

std::optional<double> OptionTable::number(const char* name) const {
  if (!fetch(name, LUA_TNUMBER)) {
    return std::nullopt;
  }
  const double value = lua_tonumber(lua_, -1);
  lua_pop(lua_, 1);
  return value;
}

std::optional<std::string> OptionTable::text(const char* name) const {
  if (!fetch(name, LUA_TSTRING)) {
    return std::nullopt;
  }
  std::string value(text_at(lua_, -1));
  lua_pop(lua_, 1);
  return value;
}

}  // namespace orrery::bots
