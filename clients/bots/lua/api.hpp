// The table `bot`, and `print`, as docs/load-testing.md describes them.
#pragma once

struct lua_State;

namespace orrery::bots {

class ScriptedBot;

void install_api(lua_State* lua, ScriptedBot& scripted);

}  // namespace orrery::bots
