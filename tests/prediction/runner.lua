-- Runs about the yard, and fires now and then.
bot.connect{join = {name = "runner"}}
local x, z = 0, 0
while true do
  if math.random() < 0.03 then
    x, z = math.random() * 2 - 1, math.random() * 2 - 1
  end
  bot.pace_input("Stick", {x = x, z = z, jump = math.random() < 0.01, fire = math.random() < 0.1})
  if bot.predicted() then
    bot.count("predicted_frames")
  end
  bot.wait(1 / 60)
end
