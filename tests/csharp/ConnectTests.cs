// Connecting in the background, and cancelling that.
using System;
using System.Threading;
using System.Threading.Tasks;

using Orrery;
using Orrery.Hosting;
using static Check;

static class ConnectTests {
  public static void ATaskGivesTheClientOrTheError(string game) {
    Options options = Player("Ann");
    Task<Client> connecting = Client.ConnectAsync(game, options);
    options.Join["name"] = "too late";
    using (Client client = connecting.Result) {
      Until(client, () => client.Replica.TryGet(client.Entity, out Badge own) && own.Name == "Ann");
    }
    Throws<DisconnectedException>(
        "no villains", () => Client.ConnectAsync(game, Player("villain")).GetAwaiter().GetResult());
    Task<Client> mistaken = Client.ConnectAsync(game, new Options { ExtrapolationTicks = -1 });
    Throws<ArgumentException>("extrapolation", () => mistaken.GetAwaiter().GetResult());
    True(Client.ConnectAsync(game, null, new CancellationToken(true)).IsCanceled);
  }

  // A paused world admits nobody, so the join is under way when it is cancelled. The grace period
  // is longer than the test's patience, so only leaving can end the player.
  public static void ACancelledOneLeavesNothing(string game) {
    using (var watcher = new Client(game, Player("watcher")))
    using (var cancellation = new CancellationTokenSource()) {
      int gone = 0;
      watcher.On<Gone>((tick, who) => ++gone);
      Ask("POST pause");
      Task<Client> connecting = Client.ConnectAsync(game, Player("Ann"), cancellation.Token);
      var runner = new ClientRunner();
      runner.Start(game, Player("Bob"));
      Until(watcher, () => Ask("count clients") == 3);
      True(!connecting.IsCompleted);
      cancellation.Cancel();
      runner.Stop();
      True(connecting.IsCanceled && !runner.Connecting);
      Ask("POST resume");
      Until(watcher, () => gone == 2 && Ask("count clients") == 1);

      // This one is admitted, but the game stops it before it has seen that.
      runner.Start(game, Player("Cy"));
      Until(watcher, () => watcher.Replica.Entities("Badge").Length == 2);
      runner.Stop();
      Until(watcher, () => gone == 3 && Ask("count clients") == 1 && Ask("count players") == 1);

      // Disposing only hangs up, whether the game disposes the runner or its client.
      runner.Start(game, Player("Di"));
      Until(watcher, () => watcher.Replica.Entities("Badge").Length == 2);
      runner.Dispose();
      runner.Start(game, Player("Ed"));
      Until(watcher, () => { runner.Update(); return runner.Client != null; });
      runner.Client.Dispose();
      runner.Update();
      True(runner.Client == null);
      runner.Stop();
      Until(watcher, () => Ask("count clients") == 1 && Ask("count players") == 3);
      Equal(gone, 3);
    }
  }
}
