// Between Lua's tables and the protocol's values. A field that the schema calls "points[0].x" is
// `points[1].x` in Lua. A table that does not fit throws std::invalid_argument.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include <lua.hpp>

#include <orrery/client/entity_view.hpp>
#include <orrery/protocol/struct.hpp>
#include <orrery/protocol/view.hpp>

namespace orrery::bots {

void push(lua_State* lua, const protocol::Scalar& scalar);
void push_fields(lua_State* lua, const protocol::Fields& fields);
/// A buffer is a list of tables.
void push_component(lua_State* lua, client::EntityView entity, const protocol::Schema& schema,
                    std::size_t component);

std::string_view text_at(lua_State* lua, int index);
/// Nil is no fields.
protocol::Fields fields_at(lua_State* lua, int index);
protocol::View view_at(lua_State* lua, int index);

/// A table of options, whose names are checked so that a misspelt one is not ignored.
class OptionTable {
 public:
  OptionTable(lua_State* lua, int index, std::initializer_list<std::string_view> names);

  /// Leaves it on the stack if it is there.
  [[nodiscard]] bool fetch(const char* name, int type) const;
  [[nodiscard]] std::optional<double> number(const char* name) const;
  [[nodiscard]] std::optional<std::string> text(const char* name) const;

 private:
  lua_State* lua_;
  int index_;
};

}  // namespace orrery::bots
