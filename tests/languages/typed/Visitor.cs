// A player that uses only generated types. visitor.py says what it does. This one also checks that
// a frame makes no garbage.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

using Museum.Net;
using Orrery;
using Orrery.Typed;

static class Visitor {
  static readonly List<Kinds> heard = new List<Kinds>();
  static Outcome? outcome;
  static ulong[] ids;

  static void Check(bool holds, [CallerLineNumber] int line = 0) {
    if (!holds) {
      throw new Exception("wrong at line " + line);
    }
  }

  static void Await(Client client, Func<bool> condition) {
    while (!client.Connected || !condition()) {
      client.Poll(TimeSpan.FromMilliseconds(5));
    }
  }

  static T? Read<T>(Client client, ulong entity, int element = 0) where T : struct, IComponent {
    T value;
    return client.Replica.TryGet(entity, out value, element) ? value : (T?)null;
  }

  static T? Own<T>(Client client, int element = 0) where T : struct, IComponent =>
      Read<T>(client, client.Entity, element);

  static bool Accepted<T>(Client client, T command) where T : struct, ICommand {
    outcome = null;
    client.Send(command);
    Await(client, () => outcome != null);
    return outcome == Outcome.Accepted;
  }

  static void Frame(Client client, Steer steer) {
    client.Poll();
    client.PaceInputs(steer, new Aim { Angle = 1 });
    Check(client.Replica.Entities<Kinds>(ref ids) == 1);
    Check(Read<Kinds>(client, ids[0]).Value.Points[1].X == 7);
    Check(Own<Meal>(client, 1).Value.Food == "crème");
    Check(Own<Awkward>(client).Value.Labels[1] == Awkward.Default.Labels[1]);
  }

  static void CheckSecondEdition(Client client, Steer steer) {
    Await(client, () => client.Replica.Elements<Meal>(client.Entity) == 2);
    Replica replica = client.Replica;
    ulong me = client.Entity;
    Check(Own<Meal>(client).Equals(
        new Meal { Kilograms = 4.25f, Food = "beef", Mood = MealMood.Wild }));
    Check(Own<Meal>(client, 1).Value.Mood == (MealMood)3);
    Check(replica.Enabled<Guest>(me) && !replica.Enabled<Meal>(me));
    Check(replica.Has<Box>(me) && !replica.Has<BoxComponent>(me));
    Awkward awkward = Awkward.Default;
    awkward.From = -1;
    awkward.MaxHp_ = -4;
    awkward.Größe = -14;
    Check(Own<Awkward>(client).Equals(awkward));
    Check(awkward.Word == AwkwardWord.None && awkward.Mask == (AwkwardMask)5);
    Check(awkward.Quote == "\"\"\" */ \\ ??/\n'é\u2028🐟{}");
    Check(Accepted(client, new GuestCommand { Bows = 2 }));
    awkward.Proto = -12;
    awkward.Word = AwkwardWord.Again;
    awkward.Side = AwkwardSide.Left;
    awkward.Mask = AwkwardMask.All;
    awkward.Bottom = awkward.Unknown = 0;
    Check(Accepted(client, awkward));
    Await(client, () => Own<Awkward>(client).Equals(awkward));

    Frame(client, steer);
    long before = GC.GetAllocatedBytesForCurrentThread();
    for (int frame = 0; frame < 200; ++frame) {
      Frame(client, steer);
    }
    Check(GC.GetAllocatedBytesForCurrentThread() == before);
  }

  static void Play(Client client, int edition, int turn) {
    Await(client, () => Own<Guest>(client) != null &&
                        client.Replica.Entities<Edition>(ref ids) == 1 &&
                        Read<Edition>(client, ids[0])?.Number == edition);
    Check(client.Replica.Entities<Guest>(ref ids) == 1 && ids[0] == client.Entity);
    Check(Own<Guest>(client).Equals(new Guest { Name = "Ann", Hat = 1 }));

    Kinds sent = Kinds.Default;
    sent.Tiny = (sbyte)-turn;
    sent.Text = "crème 🐟";
    sent.Mood = KindsMood.Wild;
    Kinds shared = sent;
    sent.Flag = true;
    sent.Count = uint.MaxValue;
    sent.Large = long.MinValue + 1;
    sent.Huge = ulong.MaxValue;
    sent.Single = 1.5f;
    sent.Twice = 1e300;
    sent.Who = client.Entity;
    sent.Points[1] = new Vec3 { X = 7 };
    sent.Grid.Item1[0] = 255;
    sent.Ranges.Item1.Mood = KindsRangesMood.Calm;
    if (edition == 1) {
      try {
        client.Send(sent);
        Check(false);
      } catch (ArgumentException error) {
        Check(error.Message.Contains("flag"));
      }
      // The server gives OtherMood its own default, whose name the generated enum lacks.
      sent = shared;
    }
    heard.Clear();
    Check(Accepted(client, sent));
    Await(client, () => heard.Count > 0 && Own<Kinds>(client).Equals(sent));
    Check(heard.Count == 1 && heard[0].Equals(sent));

    var steer = new Steer { X = turn, Z = edition == 2 ? 5 : 0 };
    Await(client, () => {
      client.PaceInput(steer);
      return Own<Steer>(client).Equals(steer);
    });
    if (edition == 2) {
      CheckSecondEdition(client, steer);
    } else {
      Check(Own<Meal>(client) == null && client.Replica.Entities<Meal>(ref ids) == 0);
    }
    Console.WriteLine($"played edition {edition} after {client.Moves} moves");
  }

  static void Main(string[] arguments) {
    string token = arguments[1].Substring("token=".Length);
    using (var service = new Client(arguments[0],
                                    new Options { Service = "turnstile", Token = token })) {
      service.Answered += answer => outcome = answer.Outcome;
      Check(Accepted(service, new Report { Visitors = 12 }));
    }
    Guest guest = Guest.Default;
    guest.Name = "Ann";
    using (var client = new Client(arguments[0], new Options { Join = guest.ToStruct() })) {
      client.Answered += answer => outcome = answer.Outcome;
      client.On<Kinds>((tick, kinds) => heard.Add(kinds));
      Play(client, 1, 1);
      Play(client, 2, 2);
      client.Send(new Go { World = "annex" });
      Play(client, 1, 3);
    }
  }
}
