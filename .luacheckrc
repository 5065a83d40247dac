-- For bots' scripts: Lua 5.4, less what the sandbox leaves out, and the table `bot`.
std = "lua54"
max_line_length = 100
not_globals = {
  "collectgarbage", "coroutine", "debug", "dofile", "io", "load", "loadfile", "os", "package",
  "require", "warn",
}
read_globals = {
  bot = {
    fields = {
      "id", "decodes", "view_size", params = {other_fields = true},
      "connect", "set_token", "disconnect", "resume", "leave", "throttle", "server", "world",
      "moves", "wait", "time", "tick", "snapshot",
      "view", "in_step", "entity", "get", "predicted", "entities", "nearest",
      "input", "pace_input", "send", "flush", "command", "event",
      "count", "record",
    },
  },
}
