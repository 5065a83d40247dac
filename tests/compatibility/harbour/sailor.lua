-- Walks with prediction, sails to another world, and ends that world.
bot.connect{join = {name = "bot"}}
bot.set_token("")
assert(bot.decodes and bot.world() == "" and bot.moves() == 0)
repeat
  assert(bot.pace_input("Stick", {x = 5}) >= 0)
  bot.snapshot()
until bot.predicted() and bot.predicted().x > 3

bot.send("Sail", {world = "cove"})
while bot.moves() == 0 do bot.snapshot() end
assert(bot.world() == "cove")
bot.send("Win", {})
while true do bot.snapshot() end
