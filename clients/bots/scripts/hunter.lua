-- A player of `heroes`. It runs for the nearest target, and now and then places one of its own.
-- One that keeps no replica runs about blindly.
local step = 0.1

bot.connect{join = {name = "hunter " .. bot.id}, view = false}
local me = bot.entity()
bot.view{follow = me, size = bot.view_size or 8}

local function steer_towards(here, there)
  local dx, dz = there.x - here.x, there.z - here.z
  -- What it sees is a moment old, so it slows down over the last metre.
  local scale = math.max(1, math.sqrt(dx * dx + dz * dz))
  bot.input("Steer", {x = dx / scale, z = dz / scale})
end

local function place_target_near(here)
  local world = bot.server()
  local answer = bot.command("PlaceTarget", {
    x = math.max(world.min_x, math.min(world.max_x, here.x + 8 * math.random() - 4)),
    z = math.max(world.min_z, math.min(world.max_z, here.z + 8 * math.random() - 4)),
  })
  assert(answer.entity or answer.reason, "the answer has neither a target nor a reason")
  bot.count("targets_placed", answer.accepted and 1 or 0)
end

local tick_rate, fed_at = bot.server().tick_rate, bot.tick()

local function count_targets_taken()
  while true do
    local took, _, tick = bot.event("Took", 0)
    if not took then break end
    bot.count("targets_taken")
    bot.record("seconds_per_target", math.max(0, tick - fed_at) / tick_rate)
    fed_at = tick
  end
end

local target
local place_at = bot.time() + 4 * math.random()
bot.count("targets_taken", 0)

-- Gives where it is, and where it wants to go.
local function look()
  me = bot.entity()
  if not bot.decodes then
    local world = bot.server()
    target = target or {x = world.min_x + math.random() * (world.max_x - world.min_x),
                        z = world.min_z + math.random() * (world.max_z - world.min_z)}
    return target, {x = 0, z = 0}
  end
  local here = bot.get(me, "Position")
  if here and not bot.get(target, "Target") then
    target = bot.nearest("Target", here.x, here.z)
  end
  return here, bot.get(target, "Position") or here
end

while true do
  bot.wait(step)
  count_targets_taken()

  local here, there = look()
  if here then
    steer_towards(here, there)
    if bot.time() >= place_at then
      place_target_near(here)
      place_at = bot.time() + 2 + 4 * math.random()
      target = nil
    end
  end
end
