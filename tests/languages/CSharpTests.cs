// Uses the C# binding as a game would. native_test.py starts the servers, and picks the test.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;

using Orrery;

static class CSharpTests {
  static readonly TimeSpan Patience = TimeSpan.FromMinutes(1);

  static void Main(string[] arguments) {
    if (arguments[0] == "golden") {
      Golden(arguments[1]);
      return;
    }
    if (arguments[0] == "play") {
      Play(arguments[1]);
      Refusals(arguments[1]);
    } else if (arguments[0] == "assets") {
      Assets(arguments[1]);
    } else if (arguments[0] == "predict") {
      Predict(arguments[1], arguments[2]);
    } else if (arguments[0] == "udp") {
      Udp(arguments[1]);
    } else if (arguments[0] == "reload") {
      Reload(arguments[1]);
    } else {
      Serve(arguments[1], arguments[2], arguments[3]);
    }
    Console.WriteLine("passed");
  }

  // Prints what it heard and then what it has, with each component as a list of flat elements.
  static void Golden(string address) {
    var options = new Options { Join = new Struct(), RetryFor = TimeSpan.Zero };
    using (var client = new Client(address, options)) {
      client.Answered += answer => Print(new Struct {
        ["answer"] = (long)answer.Sequence, ["tick"] = (long)answer.Tick,
        ["outcome"] = answer.Outcome.ToString().ToLowerInvariant(), ["entity"] = Id(answer.Entity),
        ["reason"] = answer.Reason
      });
      client.Heard += (tick, heard) => {
        heard["animal"] = Id((ulong)heard["animal"]);
        Print(new Struct { ["event"] = heard.Name, ["tick"] = tick, ["fields"] = heard });
      };
      foreach (string name in new[] { "emu", "lion", "yak" }) {
        client.Send(new Struct("Adopt") { ["name"] = name });
      }
      Throws<DisconnectedException>("shutting down", () => Until(client, () => false));
      Equal(client.Desyncs, 0UL);
      Print(new Struct { ["tick"] = client.Replica.Tick });
      foreach (ulong entity in client.Replica.Entities().OrderBy(id => id)) {
        Print(Line(client.Replica, entity));
      }
    }
  }

  static Struct Line(Replica replica, ulong entity) {
    var line = new Struct { ["id"] = Id(entity) };
    List<string> own = replica.Components.Where(name => replica.Has(entity, name)).ToList();
    foreach (string component in own) {
      line[component] = Enumerable.Range(0, replica.Elements(entity, component))
          .Select(element => Element(replica, entity, component, element));
    }
    if (own.Any(name => !replica.Enabled(entity, name))) {
      line["disabled"] = own.Where(name => !replica.Enabled(entity, name));
    }
    return line;
  }

  // A dump writes references as text, and an exact float32 by its shortest digits.
  static Struct Element(Replica replica, ulong entity, string component, int element) {
    var fields = new Struct();
    foreach (string name in replica.FieldsOf(component)) {
      object value = replica.Get(entity, replica.Find(component, name), element);
      bool single = component == "Pen" || name == "single";
      fields[name] = name == "rival" || name == "entity" ? Id((ulong)value)
                     : single ? (float)(double)value : value;
    }
    return fields;
  }

  // Once it is ready, tests/watch/clients_test.py replaces the server's program.
  static void Reload(string address) {
    var options = new Options { Join = new Struct(), ReportChanges = true };
    using (var client = new Client(address, options)) {
      ulong me = client.Entity;
      Replica replica = client.Replica;
      Field points = replica.Find("Score", "points"), x = replica.Find("Position", "x");
      var changed = new HashSet<string>();
      client.Changed += (entity, component) => changed.Add(component);
      Until(client, () => replica.Has(me, "Score"));
      Console.WriteLine("ready");

      // These go on through the reload, so some wait for the new server.
      int sent = 0;
      Until(client, () => {
        client.Send(new Struct("Earn") { ["points"] = 1 });
        ++sent;
        return replica.Components.Contains("Armour");
      });
      client.Send(new Struct("Arm"));
      Until(client, () => {
        client.SendInput(new Struct("Walk") { ["x"] = 1 });
        return replica.Number(me, x) > 1 && replica.Has(me, "Armour");
      });
      Equal(client.Entity, me);
      Equal(replica.Number(me, points), (double)sent);
      Equal(replica.Number(me, replica.Find("Score", "bonus")), 7.0);
      Equal(changed.Contains("Position") && !changed.Contains("Guest"), true);
    }
  }

  // Prints each public asset's name, and the size and the hash of what it has fetched.
  static void Assets(string address) {
    using (var client = new Client(address))
    using (var sha256 = System.Security.Cryptography.SHA256.Create()) {
      foreach (Client.Asset asset in client.Assets()) {
        byte[] waited = client.FetchAsset(asset.Sha256, Patience), polled = null;
        Until(client, () => (polled = polled ?? client.FetchAsset(asset.Sha256)) != null);
        Equal(polled.SequenceEqual(waited), true);
        string hash = string.Concat(sha256.ComputeHash(waited).Select(part => part.ToString("x2")));
        Console.WriteLine($"{asset.Name} {waited.Length} {hash}");
      }
      Throws<ArgumentException>("no public asset", () => client.FetchAsset("abc"));
    }
  }

  static void Play(string address) {
    var options = new Options {
      Join = new Struct { ["name"] = "Zoë", ["team"] = 2 }, Interpolation = true,
      ReportChanges = true
    };
    using (var client = new Client(address, options)) {
      var told = new HashSet<string>();
      var answers = new List<Answer>();
      client.Entered += entity => told.Add($"entered {entity}");
      client.Changed += (entity, component) => told.Add($"changed {entity} {component}");
      client.Left += entity => told.Add($"left {entity}");
      client.Heard += (tick, heard) => told.Add($"{heard.Name} {heard["about"]}");
      client.Answered += answers.Add;

      Until(client, () => told.Contains($"entered {client.Entity}"));
      Equal(client.Replica.Get(client.Entity, client.Replica.Find("Badge", "name")), "Zoë");
      Equal(client.Replica.Get(client.Entity, client.Replica.Find("Badge", "age")), null);
      Pose[] poses = null;
      Until(client, () => {
        client.SendInput(new Struct("Push") { ["x"] = 1f });
        return client.Poses(ref poses) == 1 && poses[0].X > 3;
      });
      Equal((poses[0].Entity, poses[0].RotationW), (client.Entity, 1.0));
      Equal(told.Contains($"changed {client.Entity} Position"), true);
      Until(client, () => client.PaceInput(new Struct("Push") { ["x"] = -1f }) > 0);
      double firstPaced = Math.Ceiling(client.InputTime);
      Until(client, () => {
        client.PaceInput(client.RenderTick(), new Struct("Push") { ["x"] = -1f });
        return client.ConfirmedInputTick > firstPaced && client.Poses(ref poses) == 1 &&
               poses[0].X < 0;
      });
      Equal(client.Paused, false);

      client.Send(new Struct("Spawn") { ["x"] = -500.5, ["size"] = "large", ["armed"] = true });
      ulong unlucky = client.Send(new Struct("Add") { ["amount"] = 13 });
      client.Send(new Struct("Shout") { ["about"] = client.Entity });
      Equal(client.Flush(Patience), true);
      Equal((answers[1].Sequence, answers[1].Outcome, answers[1].Reason),
            (unlucky, Outcome.Rejected, "unlucky"));
      ulong unit = answers[0].Entity;
      Until(client, () => client.Replica.Has(unit) && told.Contains($"Heard {client.Entity}"));
      Equal(client.Replica.Number(unit, client.Replica.Find("Position", "x")), -500.5);

      client.SetViews(new View {
        Follow = client.Entity, Width = 10, Depth = 10, Components = new[] { "Tally", "Position" }
      });
      Until(client, () => client.InStep && told.Contains($"left {unit}"));
      Equal(client.Replica.Entities("Position").Single(), client.Entity);
      Equal(client.Replica.Has(client.Entity, "Badge"), false);

      using (var again = new Client(address, new Options { Resume = client.ResumeToken })) {
        Equal(again.Entity, client.Entity);
        again.Leave();
        Equal(again.Connected, false);
      }
    }
  }

  static void Refusals(string address) {
    Throws<ArgumentException>("HOST:PORT", () => new Client("somewhere"));
    Throws<DisconnectedException>(
        "nowhere", () => new Client(address, new Options { World = "nowhere" }));
    var client = new Client(address, new Options { Join = new Struct() });
    Throws<ArgumentException>("no command named 'Ad'", () => client.Send(new Struct("Ad")));
    Throws<ArgumentException>("amount", () => client.Send(new Struct("Add") { ["amount"] = null }));
    client.Dispose();
    Throws<ObjectDisposedException>("", () => client.Poll());
  }

  static void Serve(string address, string token, string caFile) {
    Throws<DisconnectedException>(
        "certificate", () => new Client(address, new Options { Tls = true }));
    Throws<DisconnectedException>(
        "token", () => new Client(address, new Options { Service = "feed", CaFile = caFile }));
    var options = new Options { Service = "feed", Token = token, CaFile = caFile };
    using (var feed = new Client(address, options)) {
      var report = new Struct("Report") { ["key"] = "bus 7", ["x"] = 2 };
      report.Data = new byte[300];
      Equal(feed.Send(report), feed.LastCommand);
      Until(feed, () => feed.Replica.Entities("Position").Any());
      ulong bus = feed.Replica.Entities("Position").Single();
      Equal(feed.Replica.Number(bus, feed.Replica.Find("Position", "z")), 300.0);
    }
  }

  static void Predict(string address, string library) {
    Throws<ArgumentException>("cannot load the predictor",
                              () => new Client(address, new Options { Predictor = "nowhere.so" }));
    using (var client = new Client(address, new Options { Join = new Struct(), Predictor = library })) {
      // The predictor is fetching it too.
      Client.Asset level = client.Assets()[0];
      Equal((ulong)client.FetchAsset(level.Sha256, Patience).Length, level.Size);
      Predictor predictor = client.Predictor;
      PredictedEntity[] entities = null;
      var heard = new List<string>();
      client.Heard += (tick, effect) => heard.Add(effect.Name);
      Action<Struct, Func<PredictedEntity, bool>> holdUntil = (stick, condition) => Until(client, () => {
        client.PaceInput(stick);
        int count = predictor.Frame(ref entities);
        return entities.Take(count).Any(condition);
      });

      holdUntil(new Struct("Stick"), own => predictor.Checked > 5);
      holdUntil(new Struct("Stick") { ["fire"] = true },
                own => own.Visible && own.Entity != 0 && predictor.Has(own.Key, "Rocket"));
      Equal(heard.Contains("Fired"), true);
      holdUntil(new Struct("Stick") { ["x"] = 1 },
                own => own.Entity == client.Entity && own.ConfirmedX > 1 && own.RotationW == 1 &&
                       predictor.Number(own.Key, "Position", "x") > own.ConfirmedX);
      Equal(predictor.Problem, "");
    }
  }

  static void Udp(string address) {
    using (var plain = new Client(address, new Options()))
    using (var client = new Client(address, new Options { Join = new Struct(), Udp = true })) {
      Until(client, () => client.UsesUdp && client.Datagrams > 5);
      plain.Poll(Patience);
      Equal(plain.UsesUdp, false);
      Equal(plain.Datagrams, 0UL);
    }
  }

  static void Until(Client client, Func<bool> condition) {
    for (DateTime deadline = DateTime.UtcNow + Patience; !condition();) {
      Equal(DateTime.UtcNow < deadline, true);
      client.Poll(TimeSpan.FromMilliseconds(20));
    }
  }

  static void Equal(object actual, object expected) {
    if (!Equals(actual, expected)) {
      throw new Exception($"expected {expected}, but got {actual}");
    }
  }

  static void Throws<T>(string part, Action action) where T : Exception {
    try {
      action();
    } catch (T error) when (error.Message.Contains(part)) {
      return;
    }
    throw new Exception($"expected {typeof(T).Name} with '{part}'");
  }

  static string Id(ulong entity) => entity == 0 ? null : entity.ToString();

  static void Print(Struct line) => Console.WriteLine(Json(line));

  static string Json(object value) {
    if (value == null || value is bool) {
      return value?.ToString().ToLowerInvariant() ?? "null";
    }
    if (value is string) {
      return $"\"{string.Concat(((string)value).Select(c => "\\u" + ((int)c).ToString("x4")))}\"";
    }
    if (value is Struct) {
      var members = ((Struct)value).Select(member => Json(member.Key) + ":" + Json(member.Value));
      return "{" + string.Join(",", members) + "}";
    }
    if (value is IEnumerable<object>) {
      return "[" + string.Join(",", ((IEnumerable<object>)value).Select(Json)) + "]";
    }
    double number = Convert.ToDouble(value);
    if (double.IsNaN(number) || double.IsInfinity(number)) {
      return Json(double.IsNaN(number) ? "nan" : number > 0 ? "inf" : "-inf");
    }
    string format = value is float || value is double ? "R" : "D";
    return ((IFormattable)value).ToString(format, CultureInfo.InvariantCulture);
  }
}
