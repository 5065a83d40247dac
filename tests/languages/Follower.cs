// A player that prints what becomes of it, as follower.py says.
using System;
using System.Collections.Generic;
using System.Linq;

using Orrery;

static class Follower {
  static void Main(string[] arguments) {
    var given = arguments.Skip(1).Select(word => word.Split(new[] { '=' }, 2))
                    .ToDictionary(pair => pair[0], pair => pair[1]);
    try {
      Follow(arguments[0], key => given.ContainsKey(key) ? given[key] : null);
    } catch (MatchFinishedException end) {
      Console.WriteLine($"finished {end.Reason}");
    } catch (Exception error) when (error is DisconnectedException || error is ArgumentException) {
      Console.WriteLine($"error {error.Message}");
    }
  }

  static void Follow(string address, Func<string, string> given) {
    var options = new Options {
      Join = new Struct(), Token = given("token"), World = given("world"),
      CaFile = given("ca_file"), Queue = given("queue"), Party = given("party"),
      PartySize = ushort.Parse(given("party_size") ?? "0"), IsPrivate = given("is_private") != null,
      Code = given("code"), Ticket = given("ticket"),
      RetryFor = given("retry") != null ? TimeSpan.Zero : (TimeSpan?)null
    };
    if (given("hat") != null) {
      options.Join["hat"] = long.Parse(given("hat"));
    }
    var commands = new Queue<string>(given("send")?.Split(',') ?? new string[0]);
    using (var client = new Client(address, options)) {
      client.Answered += answer => Console.WriteLine($"answer {answer.Sequence}");
      uint waiting = 0;
      ulong? moves = null;
      while (true) {
        if (client.Waiting.HasValue && client.Waiting.Value.Waiting != waiting) {
          waiting = client.Waiting.Value.Waiting;
          Console.WriteLine($"waiting {waiting} of {client.Waiting.Value.Needed} {client.Code}");
        }
        if (client.Connected && client.Moves != moves) {
          if (moves == null) {
            client.SetViews(new View(), new View { Width = 9, Depth = 9, Follow = client.Entity },
                            new View { Width = 9, Depth = 9, Follow = 999 });
          }
          moves = client.Moves;
          Console.WriteLine($"in '{client.World}' as {client.Entity} after {moves} moves");
          if (commands.Count > 0) {
            string[] parts = commands.Dequeue().Split(':');
            var command = new Struct(parts[0]);
            if (parts.Length == 3) {
              command[parts[1]] = parts[2];
            }
            client.Send(command);
          }
        }
        client.Poll(TimeSpan.FromMilliseconds(10));
      }
    }
  }
}
