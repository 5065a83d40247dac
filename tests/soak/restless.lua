-- A player of `heroes` that never settles: it joins, acts, stalls, loses its link, and leaves.
local function act(me)
  for _ = 1, math.random(5, 40) do
    bot.input("Steer", {x = 2 * math.random() - 1, z = 2 * math.random() - 1})
    bot.wait(0.1)
  end
  bot.command("PlaceTarget", {x = math.random(-9, 9), z = math.random(-9, 9)})
  bot.view{follow = me, size = math.random(4, 48), tier = math.random(0, 3)}
end

local function stall()
  bot.throttle(500)
  bot.wait(3 * math.random())
  bot.throttle(nil)
  bot.count("stalls")
end

local function drop_out(me)
  bot.disconnect()
  bot.wait(2 * math.random())
  bot.resume()
  assert(bot.entity() == me, "it came back as another player")
end

local whims = {act, act, stall, drop_out}
while true do
  bot.connect{join = {name = "restless " .. bot.id}}
  local me = bot.entity()
  for _ = 1, math.random(8) do
    whims[math.random(#whims)](me)
  end
  bot.leave()
  bot.count("visits")
  bot.wait(math.random())
end
