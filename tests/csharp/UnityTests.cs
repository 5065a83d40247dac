// The Unity components and the sample, on the stand-in for UnityEngine and against a real server.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;

using Orrery;
using Orrery.Samples.Heroes;
using Orrery.Unity;
using UnityEngine;
using static Check;

static class UnityTests {
  const string QuarterTurn = "'Rotation': {'y': 0.70710678, 'w': 0.70710678}";

  public static void AMirrorImageKeepsUpAndForward() {
    // In Orrery, a quarter turn about Y takes forward to +X, which is on the entity's left.
    Quaternion left = OrrerySpace.ToUnity(0, Math.Sqrt(0.5), 0, Math.Sqrt(0.5));
    True(Near(left * new Vector3(0, 0, 1), -1, 0, 0));
    True(Math.Abs(OrrerySpace.YawToUnity(Math.PI / 2) + 90) < 1e-3);
    True(Math.Abs(OrrerySpace.YawToOrrery(-90) - Math.PI / 2) < 1e-3);

    var turn = new Quaternion(0.1f, -0.5f, 0.7f, 0.5f);
    var point = new Vector3(1, 2, 3);
    Vector3 turned = OrrerySpace.ToOrrery(turn * point);
    True(Near(OrrerySpace.ToOrrery(turn) * OrrerySpace.ToOrrery(point), turned.x, turned.y,
              turned.z));
  }

  public static void ObjectsFollowTheirEntities(string emptyHeroes) {
    OrreryEntities entities = Show(emptyHeroes, "Hero", "Target");
    var told = new List<string>();
    entities.Appeared += shown => told.Add($"appeared {entities.EntityOf(shown)}");
    entities.Disappearing += shown => told.Add($"disappearing {entities.EntityOf(shown)}");
    entities.Teleported += shown => told.Add($"teleported {entities.EntityOf(shown)}");
    Func<ulong, Transform> of = entity => entities.Find(entity)?.transform;

    ulong bare = Ask("POST entities {'Position': {'x': 50}}");
    ulong cart =
        Ask("POST entities {'Position': {'x': 10}, 'Scale': {'z': 2}, " + QuarterTurn + "}");
    ulong rider = Ask("POST entities {'Target': {}, 'Position': {'y': 1, 'z': 3}, " +
                      $"'Parent': {{'entity': '{cart}'}}}}");
    Frames(() => of(rider) != null);
    Equal((of(rider).gameObject.name, of(rider).parent, of(bare)),
          ("Target(Clone)", of(cart), null));
    // In Orrery it is at (16, 1, 0).
    True(Near(of(rider).position, -16, 1, 0));

    // The cart's new prefab takes over the rider.
    Transform emptyCart = of(cart), sameRider = of(rider);
    Ask($"PATCH entities/{cart} {{'Target': {{}}}}");
    Frames(() => emptyCart == null);
    Equal((of(cart).gameObject.name, of(rider), sameRider.parent),
          ("Target(Clone)", sameRider, of(cart)));
    True(Near(of(rider).position, -16, 1, 0));

    Ask($"PATCH entities/{cart} {{'Position': {{'x': 300}}, 'Scale': null}}");
    Frames(() => {
      True(Near(of(cart).position, -10, 0, 0) || Near(of(cart).position, -300, 0, 0));
      return Near(of(rider).position, -303, 1, 0);
    });
    Ask($"DELETE entities/{cart}");
    Frames(() => of(cart) == null && of(rider)?.parent == entities.transform);
    Equal(told.Count(what => what == $"teleported {cart}"), 1);
    Equal(told.Count(what => what == $"disappearing {cart}"), 2);
    True(sameRider != null && told.Contains($"appeared {rider}"));

    // The game may destroy an object itself.
    UnityEngine.Object.Destroy(entities.Find(rider));
    Engine.Frame();
    Ask($"PATCH entities/{rider} {{'Position': {{'x': 1}}}}");
    Ask($"PATCH entities/{bare} {{'Target': {{}}}}");
    Frames(() => of(bare) != null);

    entities.connection.Leave();
    Engine.Frame();
    Equal(entities.transform.childCount, 0);
  }

  public static void PredictedEntitiesAreShownOnceAndAhead(string yard, string library) {
    OrreryEntities entities = Show(yard, "Rocket", "Name");
    entities.connection.join = true;
    entities.connection.Configuring += options => options.Predictor = library;
    var firstIds = new Dictionary<GameObject, ulong>();
    var rockets = new List<ulong>();
    entities.Appeared += shown => firstIds[shown] = entities.EntityOf(shown);
    entities.Disappearing += shown => {
      Equal((shown.name, firstIds[shown]), ("Rocket(Clone)", 0UL));
      rockets.Add(entities.EntityOf(shown));
    };
    Frames(() => entities.connection.Client?.Predictor.Problem == "");
    Client client = entities.connection.Client;
    Frames(() => client.PaceInput(new Stick()) > 0 && client.Predictor.Checked > 5);

    bool ahead = false;
    Frames(() => {
      client.PaceInput(new Stick { X = 1, Fire = true });
      float? shownX = -entities.Find(client.Entity)?.transform.position.x;
      ahead |= shownX > client.Replica.Number(client.Entity, "Position", "x") + 0.05;
      return ahead && rockets.Count(id => id != 0) >= 3;
    });
    Equal(firstIds.Keys.Count(shown => shown.name == "Name(Clone)"), 1);
  }

  public static void AFailureIsLoggedIfNobodyListens(string emptyHeroes) {
    Show(emptyHeroes).connection.world = "nowhere";
    Frames(() => Engine.Warnings.Any(warning => warning.Contains("nowhere")));
  }

  public static void TheSamplePlays(string emptyHeroes) {
    var host = new GameObject("Game");
    HeroesGame game = host.AddComponent<HeroesGame>();
    game.address = emptyHeroes;
    Engine.Frame();
    OrreryConnection connection = game.GetComponent<OrreryConnection>();
    OrreryEntities entities = game.GetComponent<OrreryEntities>();
    Func<GameObject> hero = () => entities.Find(connection.Client?.Entity ?? 0);
    Frames(() => hero() != null);
    True(hero().activeInHierarchy && hero().name == "Name(Clone)");

    // The key for right must go right on the screen, which is towards Orrery's -X.
    Transform walker = hero().transform;
    float start = walker.position.x;
    ulong me = connection.Client.Entity;
    Engine.StickX = 1;
    Frames(() => walker.position.x > start + 1);
    True(connection.Client.Replica.Number(me, "Position", "x") < -start - 1);
    Equal(Camera.main.transform.position.x, walker.position.x);
    Equal(GarbageTests.BytesOfFrames(Engine.Frame, () => walker.position.x > start + 3), 0);

    Engine.StickX = 0;
    Frames(() => {
      connection.Client.Send(new Struct("PlaceTarget") {
        ["x"] = -walker.position.x, ["z"] = walker.position.z
      });
      return Engine.Label.StartsWith("Points");
    });

    Ask("kick the client");
    Frames(() => Engine.Label.Contains("disconnected") && walker == null);
    Engine.Clicking = true;
    Frames(() => hero() != null);
    True(connection.Client.Entity != me);

    UnityEngine.Object.Destroy(host);
    Frames(() => Ask("count players") == 0);
  }

  static OrreryEntities Show(string address, params string[] components) {
    var host = new GameObject("World");
    OrreryConnection connection = host.AddComponent<OrreryConnection>();
    connection.address = address;
    connection.join = false;
    OrreryEntities entities = host.AddComponent<OrreryEntities>();
    entities.connection = connection;
    entities.rules.AddRange(components.Select(
        name => new OrreryEntities.Rule { component = name, prefab = new GameObject(name) }));
    return entities;
  }

  static void Frames(Func<bool> condition, [CallerLineNumber] int line = 0) =>
      Until(Engine.Frame, condition, line);

  static bool Near(Vector3 point, float x, float y, float z) =>
      (point + new Vector3(-x, -y, -z)).magnitude < 0.02;
}
