-- A racer for orrery-bots. It runs east at a slant, so that it slides along each wall that it
-- meets, and it tries the other slant when it is stuck in a corner.
bot.connect{join = {name = "bot " .. bot.id}}

local slant = math.random() < 0.5 and 1 or -1
local before
while true do
  for _ = 1, 30 do
    bot.pace_input("Stick", {x = 1, z = slant})
    bot.wait(1 / 60)
  end
  local here = bot.predicted() or bot.get(bot.entity(), "Position")
  if here and before and math.abs(here.x - before.x) + math.abs(here.z - before.z) < 0.1 then
    slant = -slant
  end
  before = here
end
