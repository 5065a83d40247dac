-- A spectator that only watches. Bots run this unless they are given a script.
bot.connect()
bot.wait(math.huge)
