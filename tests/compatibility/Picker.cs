// A player and a service in C#: picker.exe HOST:PORT SERVICE_TOKEN
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using Orrery;

static class Picker {
  static void Check(bool holds, [CallerLineNumber] int line = 0) {
    if (!holds) throw new Exception($"Picker.cs:{line}");
  }

  static void PollUntil(Client client, Func<bool> done) {
    while (!done()) client.Poll(TimeSpan.FromMilliseconds(10));
  }

  static void Play(Client client) {
    var entered = new HashSet<ulong>();
    var changed = new HashSet<string>();
    Answer? answer = null;
    Struct picked = null;
    client.Entered += entity => entered.Add(entity);
    client.Left += entity => entered.Remove(entity);
    client.Destroyed += entity => entered.Remove(entity);
    client.Changed += (entity, component) => changed.Add(component);
    client.Answered += own => answer = own;
    client.Heard += (tick, own) => picked = own;

    Replica replica = client.Replica;
    client.SetViews(new View { Width = 200, Depth = 200 });
    PollUntil(client, () => client.InStep && replica.Has(client.Entity));
    Field fruit = replica.Find("Tree", replica.FieldsOf("Tree")[0]);
    ulong pear = replica.Entities("Tree").Single(tree => "pear".Equals(replica.Get(tree, fruit)));
    Check(entered.SetEquals(replica.Entities()) && replica.Components.Contains("Tree"));
    Check(replica.Has(pear, "Tree") && replica.Enabled(pear, "Tree"));
    Check(replica.Elements(pear, "Tree") == 1);
    Check(replica.Number(pear, replica.Find("Tree", "rings[1]"), element: 0) == 4);
    Pose[] poses = null;
    int count = client.Poses(ref poses, tick: replica.Tick);
    Pose pose = poses.Take(count).Single(own => own.Entity == pear);
    Check(pose.X == 5 && pose.Y + pose.Z == 0 && pose.Parent == 0 && !pose.Teleported);
    Check(pose.RotationX + pose.RotationY + pose.RotationZ == 0 && pose.RotationW == 1);

    ulong sequence = client.Send(new Struct("Pick") { ["tree"] = pear });
    PollUntil(client, () => answer.HasValue && picked != null && changed.Contains("Basket"));
    Check(answer.Value.Sequence == sequence && answer.Value.Outcome == Outcome.Accepted);
    Check(answer.Value.Tick > 0 && answer.Value.Entity != 0 && answer.Value.Reason == "");
    Check(picked.Name == "Picked" && "pear".Equals(picked["fruit"]));
    client.SendInput(new Struct("Stride") { ["x"] = 1 });
    Check(client.Connected && client.Desyncs == 0 && client.ResumeToken != "");
    Check(client.ServerTick > 0 && client.TickRate / client.TicksPerSnapshot == 20);
    client.Leave();
    try {
      client.Poll();  // A last snapshot may have come.
      client.Poll();
      Check(false);
    } catch (DisconnectedException) {
    }
  }

  static void Main(string[] arguments) {
    var view = new View {
      X = 0, Z = 0, Width = 9, Depth = 9, Follow = 0, Tier = 1, Components = new[] { "Tree" }
    };
    var options = new Options {
      Name = "compatible", Tls = false, CaFile = null, World = "orchard", Views = new[] { view },
      Join = new Struct { ["name"] = "ann" }, Resume = null, RetryFor = TimeSpan.Zero,
      MaxMemory = 1 << 24, Interpolation = true, ReportChanges = true
    };
    using (var client = new Client(arguments[0], options)) Play(client);

    options = new Options { Service = "feed", Token = arguments[1] };
    using (var feed = new Client(arguments[0], options)) {
      feed.Send(new Struct("Survey") { ["key"] = "plot", Data = new byte[2] });
      Check(feed.Flush(TimeSpan.FromMinutes(1)) && feed.LastCommand == 1);
    }
    Console.WriteLine("passed");
  }
}
