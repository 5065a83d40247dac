-- A spectator that reads slowly for a few seconds, and then times how long it takes to catch up.
-- It works with any simulation. Parameter: rate, in bytes a second.
local rate = tonumber(bot.params.rate or 2000)

bot.connect()
while true do
  bot.throttle(rate)
  local slow_tick, slow_since, moves = bot.tick(), bot.time(), bot.moves()
  bot.wait(2 + 4 * math.random())
  bot.throttle(nil)

  local since = bot.time()
  local present = slow_tick + (since - slow_since) * bot.server().tick_rate
  repeat
    local tick = bot.snapshot()
  until (tick >= present or bot.moves() > moves) and bot.in_step()
  bot.record("catch_up_ms", 1000 * (bot.time() - since))
  bot.wait(1)
end
