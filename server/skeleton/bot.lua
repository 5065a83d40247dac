-- A player for orrery-bots. It picks a direction each second, and records how far that took it.
bot.connect{join = {name = "bot " .. bot.id}}

local before
while true do
  local angle = 2 * math.pi * math.random()
  for _ = 1, 60 do
    bot.pace_input("Stick", {x = math.cos(angle), z = math.sin(angle)})
    bot.wait(1 / 60)
  end
  local here = bot.get(bot.entity(), "Position")
  if here and before then
    bot.record("metres", math.sqrt((here.x - before.x) ^ 2 + (here.z - before.z) ^ 2))
  end
  before = here
end
