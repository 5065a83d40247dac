// The table `bot`, and `print`, as docs/load-testing.md describes them.
#pragma once

struct lua_State;

namespace orrery::bots {

class Actor;

void install_api(lua_State* lua, Actor& actor);

}  // namespace orrery::bots
