-- A spectator whose view roams the world, so that the server keeps sending it new cells.
-- It works with any simulation. Parameter: speed, in metres a second.
local speed = tonumber(bot.params.speed or 10)
local size = bot.view_size or 32
local step = 0.25

bot.connect{view = false}
local world = bot.server()

local function somewhere()
  return world.min_x + math.random() * (world.max_x - world.min_x),
         world.min_z + math.random() * (world.max_z - world.min_z)
end

local x, z = somewhere()
while true do
  local goal_x, goal_z = somewhere()
  local distance = math.sqrt((goal_x - x) ^ 2 + (goal_z - z) ^ 2)
  for left = math.max(1, math.ceil(distance / (speed * step))), 1, -1 do
    x, z = x + (goal_x - x) / left, z + (goal_z - z) / left
    bot.view{x = x, z = z, size = size}
    bot.wait(step)
    bot.count("view_moves")
  end
end
