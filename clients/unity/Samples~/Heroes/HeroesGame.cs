// Plays the server's default scene. Add it to an empty object in a scene that has a camera. It sets
// up in code what a game would set up in the inspector.
using Orrery.Unity;
using UnityEngine;

namespace Orrery.Samples.Heroes {

public sealed class HeroesGame : MonoBehaviour {
  public string address = "127.0.0.1:7777";
  public string playerName = "Ann";

  OrreryConnection connection;
  OrreryEntities entities;
  string status = "Connecting";

  void Start() {
    connection = gameObject.AddComponent<OrreryConnection>();
    connection.address = address;
    connection.Configuring += options => options.Join["name"] = playerName;
    connection.Connected += Begin;
    connection.Disconnected += why => status = why.Message;

    // A copy of an object under an inactive parent is active, as a prefab's instance is.
    var prefabs = new GameObject("Prefabs");
    prefabs.SetActive(false);
    prefabs.transform.SetParent(transform, false);
    entities = gameObject.AddComponent<OrreryEntities>();
    AddRule("Name", PrimitiveType.Capsule, 0.8f, prefabs);
    AddRule("Hero", PrimitiveType.Cube, 0.4f, prefabs);
    AddRule("Target", PrimitiveType.Sphere, 0.2f, prefabs);
  }

  void AddRule(string component, PrimitiveType shape, float size, GameObject prefabs) {
    GameObject prefab = GameObject.CreatePrimitive(shape);
    prefab.name = component;
    prefab.transform.SetParent(prefabs.transform, false);
    prefab.transform.localScale = new Vector3(size, size, size);
    entities.rules.Add(new OrreryEntities.Rule { component = component, prefab = prefab });
  }

  void Begin(Client client) {
    status = "Walk into the spheres";
    client.SetViews(new View { Follow = client.Entity, Width = 32, Depth = 32 });
    client.On<Took>((tick, took) => status = $"Points: {took.Points}");
  }

  void Update() {
    var stick = new Vector3(Input.GetAxisRaw("Horizontal"), 0, Input.GetAxisRaw("Vertical"));
    Vector3 way = OrrerySpace.ToOrrery(stick);
    connection.Client?.PaceInput(new Steer { X = way.x, Z = way.z });
  }

  void LateUpdate() {
    GameObject hero = connection.Client != null ? entities.Find(connection.Client.Entity) : null;
    if (hero != null && Camera.main != null) {
      Camera.main.transform.position = hero.transform.position + new Vector3(0, 10, -6);
      Camera.main.transform.LookAt(hero.transform);
    }
  }

  void OnGUI() {
    GUI.Label(new Rect(10, 10, 800, 30), status);
    if (connection.Client == null && !connection.Connecting &&
        GUI.Button(new Rect(10, 40, 120, 30), "Join again")) {
      status = "Connecting";
      connection.Connect();
    }
  }
}

}
