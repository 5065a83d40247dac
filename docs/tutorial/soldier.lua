-- A soldier that marches on the enemy's base, and shoots at the nearest enemy that it can see.
local side = bot.id % 2 == 0 and "red" or "blue"
bot.connect{join = {name = "bot " .. bot.id, side = side}}
local me = bot.entity()

-- The direction of the nearest enemy. The server sends only those that this side can see.
local function aim_from(here)
  local least, x, z = math.huge, 0, 0
  for _, other in ipairs(bot.entities("Soldier")) do
    local there = bot.get(other, "Position")
    if bot.get(other, "Soldier").side ~= side then
      assert(not bot.get(other, "Health"), "an enemy's health is a secret")
      local distance = math.max(0.01, math.sqrt((there.x - here.x) ^ 2 + (there.z - here.z) ^ 2))
      if distance < least then
        least, x, z = distance, (there.x - here.x) / distance, (there.z - here.z) / distance
      end
    end
  end
  return x, z
end

while true do
  bot.snapshot()
  local here = bot.get(me, "Position")
  if here then
    local aim_x, aim_z = aim_from(here)
    local goal = side == "red" and 15 or -15
    bot.input("Sticks", {x = (goal - here.x) / 10, aim_x = aim_x, aim_z = aim_z})
  end
  for hit in function() return bot.event("Hit", 0) end do
    if hit.shooter == me then
      bot.count("kills", hit.fatal and 1 or 0)
    end
  end
end
