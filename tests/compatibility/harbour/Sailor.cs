// The harbour from C#: sailor.exe HOST:PORT PREDICTOR_FILE
using System;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using Orrery;
using Orrery.Hosting;
using Orrery.Typed;

// These are written as `orrery-server schema` writes them, because games keep that code.
struct Stick : IInput {
  public float X;
  public bool Toot;
  static readonly Layout layout = new Layout("Stick", "x", "toot");
  public Layout Layout => layout;
  public void Write(FieldWriter to) {
    to.Number(0, X);
    to.Bool(1, Toot);
  }
}

struct Earn : ICommand {
  public int Coins;
  static readonly Layout layout = new Layout("Earn", "coins");
  public Layout Layout => layout;
  public void Write(FieldWriter to) => to.Signed(0, Coins);
}

struct Sailor : IJoin, IComponent {
  public string Name;
  static readonly Layout layout = new Layout("Sailor", "name");
  public Layout Layout => layout;
  public void Write(FieldWriter to) => to.Text(0, Name);
  public void Read(FieldReader from) => Name = from.Text(0);
}

struct Horn : IComponent {
  public long Toots;
  static readonly Layout layout = new Layout("Horn", "toots");
  public Layout Layout => layout;
  public void Read(FieldReader from) => Toots = from.Signed(0);
}

struct Collider : IComponent {
  public long Shape;
  public double Height;
  public bool Trigger;
  static readonly Layout layout = new Layout("Collider", "shape", "height", "trigger");
  static readonly EnumNames shapes = new EnumNames(new[] { "capsule" }, new long[] { 9 });
  public Layout Layout => layout;
  public void Read(FieldReader from) {
    Shape = from.Enum(0, shapes);
    Height = from.Number(1);
    Trigger = from.Bool(2, true);
  }
}

struct Tooted : IEvent {
  public ulong Sailor;
  static readonly Layout layout = new Layout("Tooted", "sailor");
  public Layout Layout => layout;
  public void Read(FieldReader from) => Sailor = from.Unsigned(0);
}

sealed class Puppet {
  public Placement Placement;
}

sealed class Stage : EntityMirror<Puppet> {
  public int Puppets;
  public Stage() : base("Sailor") {}
  protected override Puppet Create(int kind) => kind == NoKind ? null : new Puppet();
  protected override void Destroy(Puppet shown) => --Puppets;
  protected override void Attach(Puppet shown, Puppet parent) {}
  protected override void Place(Puppet shown, Placement placement) => shown.Placement = placement;
  protected override void Resize(Puppet shown, double x, double y, double z) {}
  protected override void OnAppeared(Puppet shown) => ++Puppets;
  protected override void OnTeleported(Puppet shown) {}
}

static class Voyage {
  static readonly TimeSpan Minute = TimeSpan.FromMinutes(1);

  static void Check(bool holds, [CallerLineNumber] int line = 0) {
    if (!holds) throw new Exception($"Sailor.cs:{line}");
  }

  static void PollUntil(Client client, Func<bool> done) {
    while (!done()) client.Poll(TimeSpan.FromMilliseconds(5));
  }

  static void Walk(Client client) {
    Predictor predictor = client.Predictor;
    var stage = new Stage();
    ulong tooter = 0;
    Action<ulong, Tooted> hear = (tick, tooted) => tooter = tooted.Sailor;
    client.On(hear);
    PollUntil(client, () => {
      client.PaceInput(client.RenderTick(), new Struct("Stick") { ["x"] = 1 });
      stage.Update(client);
      return predictor.Checked > 2 && client.UsesUdp && client.ConfirmedInputTick != 0 &&
             stage.Find(client.Entity) != null && client.Replica.Has<Horn>(client.Entity);
    });
    Puppet puppet = stage.Find(client.Entity);
    Check(stage.EntityOf(puppet) == client.Entity && stage.Puppets == 1);
    Check(puppet.Placement.Z == 2 && puppet.Placement.RotationW == 1);
    stage.Clear();
    Check(stage.Puppets == 0);

    PollUntil(client, () => client.PaceInput(new Stick { X = 1, Toot = true }) != 0);
    Client.SentInput sent = client.UnconfirmedInputs().Last();
    Check(sent.Tick <= client.InputTime + 1 && sent.Inputs[0].Name == "Stick");
    Horn horn;
    Check(predictor.TryGet(client.Entity, out horn) && horn.Toots == 1);
    Check(predictor.Has(client.Entity, "Horn"));
    Check(predictor.Number(client.Entity, "Horn", "toots") == 1);
    var frame = new PredictedEntity[0];
    Check(predictor.Frame(ref frame) > 0 && string.IsNullOrEmpty(predictor.Problem));
    PredictedEntity self = frame.First(own => own.Entity == client.Entity);
    Check(self.Visible && self.Key != 0 && self.Z == self.ConfirmedZ);
    Check(self.RotationW == self.ConfirmedRotationW && client.Datagrams > 0 && !client.Paused);
    Check(predictor.Tick > predictor.ConfirmedTick && predictor.Corrected <= predictor.Checked);
    PollUntil(client, () => tooter == client.Entity);
    client.Off(hear);
    client.SendInput(new Stick());
  }

  static void Play(Client client) {
    client.SetToken("");
    Client.Asset map = client.Assets().Single();
    Check(map.Name == "map" && map.SubScene == "");
    Check((ulong)client.FetchAsset(map.Sha256, Minute).Length == map.Size);
    Walk(client);

    Replica replica = client.Replica;
    var ids = new ulong[0];
    Sailor sailor;
    Collider collider;
    Check(replica.Entities<Sailor>(ref ids) == 1 && ids[0] == client.Entity);
    Check(replica.TryGet(ids[0], out sailor) && sailor.Name == "ann");
    Check(replica.Enabled<Collider>(ids[0]) && replica.Elements<Collider>(ids[0]) == 1);
    Check(replica.TryGet(ids[0], out collider));
    Check(collider.Shape == 9 && collider.Height == 2 && !collider.Trigger);

    Check(client.Send(new Earn { Coins = 2 }) == 1 && client.Send(new Struct("Earn"), 7) == 7);
    PollUntil(client, () => client.DurableCommand == 7);
    Check(replica.Number(client.Entity, "Purse", "coins") == 2 && client.Leave(Minute));
  }

  static void WinAMatch(string address) {
    var options = new Options {
      Join = new Struct(), Queue = "solo", Party = null, PartySize = 0, IsPrivate = true,
      Code = null, Ticket = null
    };
    using (var runner = new ClientRunner()) {
      Exception end = null;
      bool started = false, sent = false;
      runner.Started += client => started = true;
      runner.Ended += error => end = error;
      runner.Start(address, options);
      Check(runner.Connecting);
      for (; end == null; Thread.Sleep(1)) {
        runner.Update();
        Client client = runner.Client;
        if (sent || client == null || !client.Connected || client.Entity == 0) continue;
        Client.QueueState? waiting = client.Waiting;
        Check(waiting == null && client.Code.Length == 8 && client.World.StartsWith("solo."));
        Check(client.Moves == 0 && client.Finished == null);
        sent = client.Send(new Struct("Win")) == 1;
      }
      Check(started && end is DisconnectedException);
      Check(((MatchFinishedException)end).Reason == "won");
      runner.Stop();
    }
  }

  static void Main(string[] arguments) {
    var options = new Options {
      Join = new Sailor { Name = "ann" }.ToStruct(), Udp = true, Predictor = arguments[1],
      Interpolation = true, ExtrapolationTicks = 2, KeepAlive = true, MaxBacklog = 1 << 20
    };
    var connecting = Client.ConnectAsync(arguments[0], options, CancellationToken.None);
    using (Client client = connecting.Result) Play(client);
    WinAMatch(arguments[0]);
    Console.WriteLine("passed");
  }
}
