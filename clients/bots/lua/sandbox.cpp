#include "lua/sandbox.hpp"

#include <array>
#include <charconv>
#include <cstdlib>
#include <stdexcept>

#include <fmt/format.h>
#include <lua.hpp>

namespace orrery::bots {
namespace {

// Lua would cut a long path short, so it knows every script by this name.
constexpr const char* chunk_name = "=script";
constexpr std::string_view place_prefix = "script:";

// A finaliser runs with no budget, and at any time.
int set_metatable_without_finaliser(lua_State* lua) {
  if (lua_istable(lua, 2)) {
    lua_pushliteral(lua, "__gc");
    luaL_argcheck(lua, lua_rawget(lua, 2) == LUA_TNIL, 2, "__gc is not allowed");
    lua_settop(lua, 2);
  }
  return lua_tocfunction(lua, lua_upvalueindex(1))(lua);
}

void open_libraries(lua_State* lua) {
  constexpr std::array<luaL_Reg, 5> libraries{{{LUA_GNAME, luaopen_base},
                                               {LUA_MATHLIBNAME, luaopen_math},
                                               {LUA_STRLIBNAME, luaopen_string},
                                               {LUA_TABLIBNAME, luaopen_table},
                                               {LUA_UTF8LIBNAME, luaopen_utf8}}};
  for (const luaL_Reg& library : libraries) {
    luaL_requiref(lua, library.name, library.func, 1);
    lua_pop(lua, 1);
  }
  for (const char* name : {"collectgarbage", "dofile", "load", "loadfile", "print", "warn"}) {
    lua_pushnil(lua);
    lua_setglobal(lua, name);
  }
  lua_getglobal(lua, "setmetatable");
  lua_pushcclosure(lua, set_metatable_without_finaliser, 1);
  lua_setglobal(lua, "setmetatable");
}

void seed_random(lua_State* lua, std::uint32_t seed, std::uint64_t stream) {
  lua_getglobal(lua, LUA_MATHLIBNAME);
  lua_getfield(lua, -1, "randomseed");
  lua_pushinteger(lua, seed);
  lua_pushinteger(lua, static_cast<lua_Integer>(stream));
  lua_call(lua, 2, 0);
  lua_pop(lua, 1);
}

// From now on every instruction fails, so that pcall cannot keep the script going.
void overrun(lua_State* lua, lua_Debug* /*where*/) {
  lua_sethook(lua, overrun, LUA_MASKCOUNT, 1);
  lua_pushfstring(lua, "the script ran %d million instructions without waiting",
                  Sandbox::max_instructions / 1'000'000);
  lua_error(lua);
}

/// Takes "script:12: " off the front, and returns the number.
std::optional<int> take_line(std::string_view& message) {
  int line = 0;
  if (!message.starts_with(place_prefix)) {
    return std::nullopt;
  }
  const auto [end, error] =
      std::from_chars(message.begin() + place_prefix.size(), message.end(), line);
  if (error != std::errc() || !std::string_view(end, message.end()).starts_with(": ")) {
    return std::nullopt;
  }
  message = {end + 2, message.end()};
  return line;
}

std::optional<int> current_line(lua_State* lua) {
  lua_Debug frame{};
  for (int level = 0; lua_getstack(lua, level, &frame) != 0; ++level) {
    if (lua_getinfo(lua, "l", &frame) != 0 && frame.currentline > 0) {
      return frame.currentline;
    }
  }
  return std::nullopt;
}

}  // namespace

Sandbox::Sandbox(const Script& script, std::uint32_t seed, std::uint64_t stream)
    : script_(&script), state_(lua_newstate(allocate, &memory_), lua_close) {
  if (!state_) {
    throw std::bad_alloc();
  }
  open_libraries(state());
  seed_random(state(), seed, stream);
  coroutine_ = lua_newthread(state());
  std::string_view text = script.text;
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  text.remove_prefix(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  if (const int status = luaL_loadbufferx(coroutine_, text.data(), text.size(), chunk_name, "t");
      status != LUA_OK) {
    const Turn turn = failure(status);
    throw std::invalid_argument(turn.place + ": " + turn.error.value_or(""));
  }
}

Sandbox::Turn Sandbox::resume() {
  lua_sethook(coroutine_, overrun, LUA_MASKCOUNT, max_instructions);
  int results = 0;
  memory_.limited = true;
  const int status = lua_resume(coroutine_, nullptr, 0, &results);
  memory_.limited = false;
  return status == LUA_OK || status == LUA_YIELD ? Turn{status == LUA_YIELD} : failure(status);
}

void* Sandbox::allocate(void* memory, void* block, std::size_t old_size, std::size_t size) {
  auto& [used, limited] = *static_cast<Memory*>(memory);
  const std::size_t before = block != nullptr ? old_size : 0;
  if (size == 0) {
    std::free(block);
    used -= before;
    return nullptr;
  }
  if (limited && size > before && used - before + size > max_memory) {
    return nullptr;
  }
  void* resized = std::realloc(block, size);
  used += resized != nullptr ? size - before : 0;
  return resized;
}

Sandbox::Turn Sandbox::failure(int status) const {
  constexpr std::size_t longest_message = 500;
  std::string_view message = lua_isstring(coroutine_, -1) != 0 ? lua_tostring(coroutine_, -1)
                                                               : "an error that is not text";
  std::optional<int> line = take_line(message);
  line = line ? line : current_line(coroutine_);
  return {.error = status == LUA_ERRMEM
                       ? fmt::format("the script needs more than {} MiB", max_memory >> 20)
                       : std::string(message.substr(0, longest_message)),
          .place = line ? fmt::format("{}:{}", script_->name, *line) : script_->name};
}

}  // namespace orrery::bots
