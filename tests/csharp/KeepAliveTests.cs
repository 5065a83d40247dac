// A game that runs no frames for a while, as Unity does once it has lost the focus.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;

using Orrery;
using Orrery.Hosting;
using static Check;

static class KeepAliveTests {
  // The absence lasts until a client with no KeepAlive, which stopped later, has lost its player.
  public static void AnAbsentGameKeepsItsPlayerAndItsEvents(string game) {
    using (var watcher = new Client(game, Player("watcher")))
    using (var runner = new ClientRunner()) {
      int thread = Thread.CurrentThread.ManagedThreadId;
      var told = new List<string>();
      Action<string> tell = what => {
        Equal(Thread.CurrentThread.ManagedThreadId, thread);
        told.Add(what);
      };
      var numbers = new List<ulong>();
      runner.Ended += error => tell(error.Message);
      runner.Started += started => {
        started.Entered += entity => tell($"entered {entity}");
        started.Changed += (entity, component) => tell($"changed {entity} {component}");
        started.Destroyed += entity => tell($"destroyed {entity}");
        started.Answered += answer => tell($"answered {answer.Reason}");
        started.Heard += (tick, own) => tell(own.Name);
        started.On<Heard>((tick, own) => numbers.Add(own.Number));
      };
      // The watcher moves at every tick, and its changes alone would be many times this.
      Options options = Player("absent");
      options.ReportChanges = true;
      options.MaxBacklog = 16000;
      runner.Start(game, options);
      Until(runner.Update, () => runner.Client != null);
      Client client = runner.Client;
      ulong me = client.Entity;
      Until(runner.Update, () => {
        client.PaceInput(new Push { X = 1 });
        return client.Replica.Number(me, "Position", "x") > 2;
      });
      string resumeToken = client.ResumeToken;
      client.Send(new Add { Amount = 13 });
      told.Clear();

      using (var plain = new Client(game, Player("plain"))) {
        bool lost = false;
        var places = new List<double?>();
        watcher.On<Gone>((tick, who) => lost = who.Name == "plain");
        watcher.Send(new Shout { To = To.All, Times = 10 });
        Until(watcher, () => {
          watcher.PaceInput(new Push { X = 1 });
          places.Add(watcher.Replica.Number(me, "Position", "x"));
          return lost;
        });
        Throws<DisconnectedException>("", () => Until(plain, () => false));
        Equal(places.Skip(places.Count / 2).Distinct().Single().HasValue, true);
        Equal(told.Count + numbers.Count, 0);

        runner.Update();
        Equal(told.Count(what => what == $"changed {watcher.Entity} Position") <= 3, true);
        Until(runner.Update, () => told.Contains("Gone"));
        True(numbers.SequenceEqual(Enumerable.Range(0, 10).Select(number => (ulong)number)));
        True(told.Contains("answered unlucky"));
        int entered = told.IndexOf($"entered {plain.Entity}");
        True(entered >= 0 && entered < told.IndexOf($"destroyed {plain.Entity}"));
      }
      // A new connection would have brought a new token.
      Equal((runner.Client, client.ResumeToken), (client, resumeToken));
    }
  }

  public static void AFullBacklogEndsTheClientAfterItsEvents(string game) {
    Options options = Player("absent");
    options.KeepAlive = true;
    options.MaxBacklog = 10000;
    using (var client = new Client(game, options)) {
      ulong heard = 0;
      client.On<Heard>((tick, own) => Equal(own.Number, heard++));
      client.Send(new Shout { To = To.Self, Times = 1000 });
      Until(() => {}, () => !client.Connected);
      Throws<DisconnectedException>("MaxBacklog", () => client.Poll());
      True(heard > 10);
      using (var again = new Client(game, new Options { Resume = client.ResumeToken })) {
        Equal(again.Entity, client.Entity);
      }
    }
  }

  public static void WhatNobodyListensForIsNotKept(string game) {
    Options options = Player("absent");
    options.KeepAlive = true;
    options.MaxBacklog = 10000;
    using (var client = new Client(game, options)) {
      // A game may be away from the start, and subscribe only when it is back.
      Until(() => {}, () => client.Replica.Has(client.Entity));
      ulong entered = 0, shoutedAt = 0;
      client.Entered += entity => entered = entity;
      client.Answered += answer => shoutedAt = answer.Tick;
      client.Poll();
      Equal(entered, client.Entity);

      client.Send(new Shout { To = To.Self, Times = 1000 });
      client.Send(new Add { Amount = 1 });
      Until(() => {}, () => client.Replica.Has(client.Entity, "Tally") || !client.Connected);
      ulong seenAt = client.Replica.Tick;
      Until(() => {}, () => client.Replica.Tick > seenAt + 10 || !client.Connected);
      client.Poll();
      True(client.Connected && shoutedAt > 0);
    }
  }

  public static void ALongHandlerDoesNotStopThePolling(string game) {
    Options options = Player("loading");
    options.KeepAlive = true;
    using (var client = new Client(game, options)) {
      bool loaded = false;
      client.Answered += answer => {
        ulong began = client.Replica.Tick;
        Until(() => {}, () => client.Replica.Tick > began);
        loaded = true;
      };
      client.Send(new Add { Amount = 1 });
      Until(client, () => loaded);
    }
  }

  public static void AGameThatWasSuspendedIsToldAndJoinsAgain(string game) {
    using (var runner = new ClientRunner()) {
      var players = new List<ulong>();
      Exception ending = null;
      runner.Started += client => players.Add(client.Entity);
      runner.Ended += error => {
        Equal((ending, runner.Client), (null, null));
        ending = error;
        runner.Start(game, Player("Ann"));
      };
      runner.Start(game, Player("Ann"));
      Until(runner.Update, () => players.Count == 1);
      Ask("suspend me until the player has gone");
      Until(runner.Update, () => players.Count == 2);
      True(ending is DisconnectedException && players[0] != players[1]);
      True(ending.Message.Contains("no player to resume"));
    }
  }
}
