// A game's frame allocates no managed memory, once its arrays have grown.
using System;

using Orrery;
using static Check;

static class GarbageTests {
  public static void AFrameMakesNone(string game) {
    object kept = null;
    True(BytesOf(() => kept = new object()) > 0 && kept != null);

    Options options = Player("Zoë");
    options.Interpolation = options.ReportChanges = options.KeepAlive = true;
    using (var client = new Client(game, options)) {
      int entered = 0, changed = 0, left = 0, answered = 0, heard = 0, frames = 0;
      client.Entered += entity => ++entered;
      client.Changed += (entity, component) => ++changed;
      client.Left += entity => ++left;
      client.Answered += answer => ++answered;
      client.On<Heard>((tick, own) => ++heard);

      Replica replica = client.Replica;
      ulong me = client.Entity;
      Field x = replica.Find("Position", "x"), name = replica.Find("Badge", "name");
      Struct push = new Struct("Push") { ["x"] = 1 };
      Struct unlucky = new Struct("Add") { ["amount"] = 13 };
      View[] views = { new View { Follow = me, Width = 50, Depth = 50 }, new View() };
      views[1].Components = new[] { "Position", "Badge" };
      views[1].Width = views[1].Depth = 1;
      Pose[] poses = new Pose[8];
      ulong[] ids = new ulong[8];
      client.Send(new Struct("Spawn") { ["x"] = -500 });
      Until(client, () => replica.Entities("Position").Length == 2);

      Action frame = () => {
        client.Poll();
        client.PaceInput(push);
        client.PaceInput(client.RenderTick(), push);
        client.PaceInput(new Push { X = 1 });
        if (++frames % 10 == 0) {
          client.Send(unlucky);
          client.Send(new Shout { To = To.Self, Times = 3 });
          // The unit enters and leaves the second view in turn.
          views[1].X = frames % 20 == 0 ? -500 : -900;
          client.SetViews(views);
        }
        bool sound = client.Poses(ref poses) >= 0 && client.Connected && !client.Paused &&
                     client.Waiting == null && client.Finished == null && client.World != null &&
                     client.Code == "" && client.Moves == 0 && client.TickRate > 0 &&
                     client.ServerTick > 0 && client.LastCommand > client.DurableCommand &&
                     replica.Entities(ref ids, "Badge") == replica.Entities<Badge>(ref ids) &&
                     replica.Number(me, x) == replica.Number(me, "Position", "x") &&
                     replica.Has(me, "Badge") == replica.Enabled<Badge>(me) &&
                     replica.TryGet(me, out Badge badge) == (replica.Text(me, name) != null) &&
                     replica.Components.Count > 0 && replica.Tick > 0;
        if (!sound) {
          throw new Exception("the client's answers do not agree");
        }
      };
      Func<bool> allHappened = () => Math.Min(Math.Min(entered, left), 2) == 2 && changed > 5 &&
                                     answered > 3 && heard > 3;
      Until(frame, allHappened);
      entered = changed = left = answered = heard = 0;
      Equal(BytesOfFrames(frame, allHappened), 0);
    }
  }

  public static void APredictedFrameMakesNone(string yard, string library) {
    var options = new Options { Join = new Struct(), Predictor = library };
    using (var client = new Client(yard, options)) {
      Predictor predictor = client.Predictor;
      var entities = new PredictedEntity[64];
      int bursts = 0;
      client.On<Burst>((tick, own) => ++bursts);
      Action frame = () => {
        client.Poll();
        client.PaceInput(new Stick { X = 1, Fire = true });
        for (int index = predictor.Frame(ref entities) - 1; index >= 0; --index) {
          ulong key = entities[index].Key;
          bool found = predictor.TryGet(key, out Position at);
          if (found != predictor.Has(key, "Position") || predictor.Problem != "" ||
              predictor.Tick == 0 || (predictor.Number(key, "Position", "x") ?? 0) != at.X) {
            throw new Exception("the predictor's answers do not agree");
          }
        }
      };
      Until(frame, () => bursts >= 2);
      Equal(BytesOfFrames(frame, () => bursts >= 5), 0);
    }
  }

  public static long BytesOfFrames(Action frame, Func<bool> enough) {
    long bytes = 0;
    Until(() => bytes += BytesOf(frame), enough);
    return bytes;
  }
}
