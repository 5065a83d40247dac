-- Every bot loses its link at the same moment, and they all come back together, again and again.
-- It works with any simulation, and plays where it can. Parameters: every and away, in seconds.
local every = tonumber(bot.params.every or 5)
local away = tonumber(bot.params.away or 1)

bot.connect{view = false}
local join = bot.server().takes_players and {} or nil
bot.leave()
bot.connect{join = join}

while true do
  bot.wait(every - bot.time() % every)
  local me, moves = bot.entity(), bot.moves()
  bot.disconnect()
  bot.wait(away)
  bot.resume()
  assert(bot.entity() == me or bot.moves() > moves, "it came back as another player")
end
