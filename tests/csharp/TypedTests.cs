// Typed structs on their way in and out, and text.
using System;
using System.Collections.Generic;
using System.Linq;

using Orrery;
using static Check;

static class TypedTests {
  public static void EveryKindOfFieldIsRead(string zoo) {
    var options = new Options { Join = new Struct(), RetryFor = TimeSpan.Zero };
    using (var client = new Client(zoo, options)) {
      var typed = new List<string>();
      var named = new List<string>();
      client.On<Roar>((tick, roar) => typed.Add($"{tick} {roar.Mood} {roar.Word}".ToLower()));
      client.Heard += (tick, roar) => named.Add($"{tick} {roar["mood"]} {roar["word"]}".ToLower());
      for (int count = 0; count < 3; ++count) {
        client.Send(new Struct("Adopt"));
      }
      Throws<DisconnectedException>("shutting down", () => Until(client, () => false));
      True(typed.Count > 0 && typed.SequenceEqual(named));

      Replica replica = client.Replica;
      Func<string, ulong> find = name => replica.Entities("Animal").Single(
          id => replica.Text(id, replica.Find("Animal", "name")) == name);
      ulong lion = find("lion"), ant = find("ant"), sloth = find("sloth");
      True(replica.TryGet(lion, out Animal animal));
      Equal((animal.Name, animal.Mood, animal.Tame), ("lion", Mood.Wild, true));
      True(replica.TryGet(ant, out Numbers numbers));
      Equal((numbers.Large, numbers.Huge, numbers.Twice),
            (long.MinValue + 1, ulong.MaxValue, 1e300));
      Equal(replica.Id(ant, replica.Find("Numbers", "huge")), ulong.MaxValue);
      True(replica.TryGet(lion, out Pen pen) && pen.FarX == 9.5);
      True(replica.TryGet(ant, out Striped tag) && !replica.TryGet(lion, out tag));
      True(!replica.TryGet(lion, out Badge badge) && !replica.TryGet(12345, out animal));

      Equal(replica.Elements<Meal>(lion), 3);
      True(replica.TryGet(lion, out Meal meal, 2) && meal.Food == "🐟");
      True(!replica.TryGet(lion, out meal, 3) && !replica.TryGet(lion, out meal, -1));
      True(replica.Has<Meal>(sloth) && !replica.Enabled<Meal>(sloth));
      ulong[] ids = null;
      int striped = replica.Entities<Striped>(ref ids);
      True(new HashSet<ulong>(ids.Take(striped)).SetEquals(new[] { ant, find("zebra") }));
    }
  }

  public static void APlayerSendsAndHears(string game) {
    var options = new Options { Join = new Badge { Name = "Ann", Team = 2 }.ToStruct() };
    using (var client = new Client(game, options)) {
      ulong me = client.Entity;
      Until(client, () => client.Replica.Has<Badge>(me));
      client.Replica.TryGet(me, out Badge badge);
      Equal((badge.Name, badge.Team, badge.Age), ("Ann", 2UL, -7L));

      var heard = new List<Heard>();
      Action<ulong, Heard> handler = (tick, own) => heard.Add(own);
      client.On(handler);
      client.Send(new Shout { To = To.Self, About = me, Times = 2 });
      Until(client, () => heard.Count == 2);
      Equal((heard[1].About, heard[1].Number), (me, 1UL));
      client.Off(handler);
      bool heardByName = false;
      client.Heard += (tick, own) => heardByName = true;
      Equal(client.Send(new Shout { To = To.All, Times = 1 }, 50), 50UL);
      Until(client, () => heardByName);
      Equal(heard.Count, 2);

      Throws<ArgumentException>("cannot hold", () => client.Send(new Add { Amount = -1 }));
      Throws<ArgumentException>("not above", () => client.Send(new Struct("Add"), 50));
      Until(client, () => client.PaceInput(new Push { X = 1 }) > 0);
      Client.SentInput sent = client.UnconfirmedInputs().Last();
      Equal((sent.Tick, sent.Inputs.Single()["x"]), ((ulong)Math.Ceiling(client.InputTime), 1.0));
      Until(client, () => {
        client.SendInput(new Push { X = 1 });
        return client.Replica.TryGet(me, out Position at) && at.X > 3;
      });
      True(client.Leave(Patience));
    }
  }

  public static void ACommandTakesData(string game, string token) {
    using (var feed = new Client(game, new Options { Service = "feed", Token = token })) {
      ulong bus = 0;
      feed.Answered += answer => bus = answer.Entity;
      feed.Send(new Report(), new byte[300]);
      Until(feed, () => feed.Replica.Number(bus, "Position", "z") == 300);
    }
  }

  public static void TextComesBackExactly(string game) {
    foreach (string name in new[] { "\uFEFFa", "😀é\uFEFF", "日本語", " \r\n" }) {
      using (var client = new Client(game, Player(name))) {
        Until(client, () => client.Replica.Has(client.Entity, "Badge"));
        client.Replica.TryGet(client.Entity, out Badge badge);
        Equal(badge.Name, name);
        Equal(client.Replica.Get(client.Entity, client.Replica.Find("Badge", "name")), name);
      }
    }
    Throws<DisconnectedException>(
        "'wé😀'", () => new Client(game, new Options { World = "wé😀" }));
    Throws<ArgumentException>("surrogate", () => Player("a\uD83D"));
    Throws<ArgumentException>("zero", () => new Client(game, new Options { World = "game\0x" }));
  }
}
