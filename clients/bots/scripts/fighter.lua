-- A player of `skirmish`. It circles the nearest enemy and shoots at it, and with none it roams.
-- One that keeps no replica only roams, and fires blindly.
bot.connect{join = {name = "fighter " .. bot.id}, view = false}
local me = bot.entity()
bot.view{follow = me, size = bot.view_size or 100}

local controls = {x = 0, z = 0, yaw = 0, pitch = 0}
local circling, decide_at = 1, 0

local function nearest_enemy(here)
  local best, least
  for _, id in ipairs(bot.entities("Health")) do
    local there = id ~= me and not bot.get(id, "Dead") and bot.get(id, "Position")
    local away = there and math.sqrt((there.x - here.x) ^ 2 + (there.z - here.z) ^ 2)
    if away and away < (least or math.huge) then best, least = there, away end
  end
  return best, least
end

local function attack(here, there, away)
  controls.yaw = math.atan(there.x - here.x, there.z - here.z) + 0.1 * (math.random() - 0.5)
  controls.pitch = math.atan(there.y - here.y - 0.6, away)
  local heading = controls.yaw + circling * (away > 10 and 0.6 or 1.8)
  controls.x, controls.z = math.sin(heading), math.cos(heading)
end

local function roam()
  controls.yaw, controls.pitch = (2 * math.random() - 1) * math.pi, 0
  controls.x, controls.z = math.sin(controls.yaw), math.cos(controls.yaw)
end

local function count_events()
  while true do
    local event, name = bot.event(nil, 0)
    if not event then break end
    if name == "Wounded" then bot.count("hits") end
    if name == "Shot" and event.player == me then bot.count("shots") end
    if name == "RoundOver" and event.winner == me then bot.count("rounds_won") end
  end
end

while true do
  me = bot.entity()
  local here = bot.decodes and (bot.predicted() or bot.get(me, "Position"))
  local there, away
  if here then there, away = nearest_enemy(here) end
  local decides = bot.time() >= decide_at
  if decides then
    circling, decide_at = math.random() < 0.5 and 1 or -1, bot.time() + 0.5 + 1.5 * math.random()
  end
  if there then attack(here, there, away) elseif decides then roam() end
  controls.fire = there and away < 25 or decides
  controls.grenade = there ~= nil and away > 8 and away < 16 and math.random() < 0.01
  controls.jump = decides and math.random() < 0.3
  bot.pace_input("Controls", controls)
  count_events()
  bot.wait(1 / 60)
end
