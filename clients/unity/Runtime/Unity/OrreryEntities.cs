// Shows a connection's entities as instances of prefabs, under this component's transform. The
// logic is EntityMirror's, which is plain C#.
using System;
using System.Collections.Generic;

using Orrery.Hosting;
using UnityEngine;

namespace Orrery.Unity {

/// <summary>It moves objects before other scripts' LateUpdate, so a camera can follow.</summary>
[DefaultExecutionOrder(-100)]
public sealed class OrreryEntities : MonoBehaviour {
  [Serializable]
  public struct Rule {
    [Tooltip("The name of a replicated component, or empty for every entity")]
    public string component;
    [Tooltip("With none, the entity gets an empty object")]
    public GameObject prefab;
  }

  // A game may destroy an object itself, and Unity then makes it equal to null.
  sealed class Mirror : EntityMirror<GameObject> {
    readonly OrreryEntities owner;
    readonly Rule[] rules;

    public Mirror(OrreryEntities owner, Rule[] rules)
        : base(Array.ConvertAll(rules, rule => rule.component)) {
      this.owner = owner;
      this.rules = rules;
    }

    protected override GameObject Create(int kind) {
      if (kind != NoKind && rules[kind].prefab != null) {
        return Instantiate(rules[kind].prefab, owner.transform, false);
      }
      var empty = new GameObject("Entity");
      Attach(empty, null);
      return empty;
    }

    protected override void Destroy(GameObject shown) {
      if (shown != null) {
        owner.Disappearing?.Invoke(shown);
        UnityEngine.Object.Destroy(shown);
      }
    }

    // Unity refuses a new parent for an object whose ancestor it is switching off or destroying.
    protected override void Attach(GameObject shown, GameObject parent) {
      if (shown != null && owner.gameObject.activeInHierarchy) {
        shown.transform.SetParent(parent != null ? parent.transform : owner.transform, false);
      }
    }

    protected override void Place(GameObject shown, Placement at) {
      if (shown != null) {
        Transform own = shown.transform;
        own.localPosition = OrrerySpace.ToUnity(at.X, at.Y, at.Z);
        own.localRotation =
            OrrerySpace.ToUnity(at.RotationX, at.RotationY, at.RotationZ, at.RotationW);
      }
    }

    protected override void Resize(GameObject shown, double x, double y, double z) {
      if (shown != null) {
        shown.transform.localScale = new Vector3((float)x, (float)y, (float)z);
      }
    }

    protected override void OnAppeared(GameObject shown) => owner.Appeared?.Invoke(shown);

    protected override void OnTeleported(GameObject shown) {
      if (shown != null) {
        owner.Teleported?.Invoke(shown);
      }
    }
  }

  [Tooltip("By default the one on this object")]
  public OrreryConnection connection;
  [Tooltip("An entity gets the prefab of the first rule whose component it has")]
  public List<Rule> rules = new List<Rule>();

  /// <summary>It is made in the first frame, so a script may add rules until then.</summary>
  Mirror mirror;

  /// <summary>A new object is in its place. EntityOf gives its id.</summary>
  public event Action<GameObject> Appeared;
  /// <summary>It is about to be destroyed.</summary>
  public event Action<GameObject> Disappearing;
  /// <summary>It has jumped to its place, so clear its trail.</summary>
  public event Action<GameObject> Teleported;

  /// <summary>The entity's object, or null if it is not shown.</summary>
  public GameObject Find(ulong entity) => mirror?.Find(entity);

  /// <summary>0 for another object, and for a predicted spawn that has no id yet.</summary>
  public ulong EntityOf(GameObject shown) => mirror?.EntityOf(shown) ?? 0;

  void Start() {
    if (connection == null) {
      connection = GetComponent<OrreryConnection>();
    }
    if (connection == null) {
      Debug.LogWarning("Orrery: OrreryEntities has no connection, and so shows nothing", this);
    }
  }

  void LateUpdate() {
    mirror = mirror ?? new Mirror(this, rules.ToArray());
    mirror.Update(connection != null ? connection.Client : null);
  }

  void OnDisable() {
    mirror?.Clear();
    mirror = null;
  }
}

}
