// The part of UnityEngine that the Unity package and its sample use, written from Unity's manual.
// Engine runs the scripts' messages in Unity's order. It draws nothing.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace UnityEngine {

public struct Vector3 {
  public float x, y, z;

  public Vector3(float x, float y, float z) {
    this.x = x;
    this.y = y;
    this.z = z;
  }

  public float magnitude => (float)Math.Sqrt(x * x + y * y + z * z);

  public static Vector3 operator +(Vector3 a, Vector3 b) =>
      new Vector3(a.x + b.x, a.y + b.y, a.z + b.z);
  public static Vector3 operator *(Vector3 a, float by) => Scale(a, new Vector3(by, by, by));
  public static Vector3 Scale(Vector3 a, Vector3 b) => new Vector3(a.x * b.x, a.y * b.y, a.z * b.z);
  public static Vector3 Cross(Vector3 a, Vector3 b) =>
      new Vector3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

public struct Quaternion {
  public float x, y, z, w;

  public Quaternion(float x, float y, float z, float w) {
    this.x = x;
    this.y = y;
    this.z = z;
    this.w = w;
  }

  public static Vector3 operator *(Quaternion turn, Vector3 point) {
    var axis = new Vector3(turn.x, turn.y, turn.z);
    Vector3 twice = Vector3.Cross(axis, point) * 2;
    return point + twice * turn.w + Vector3.Cross(axis, twice);
  }
}

/// <summary>Unity has one, so a script that also uses Orrery cannot write just `Pose`.</summary>
public struct Pose {}

public struct Rect {
  public Rect(float x, float y, float width, float height) {}
}

public static class Mathf {
  public const float Rad2Deg = (float)(180 / Math.PI);
}

public enum PrimitiveType { Sphere, Capsule, Cube }

public sealed class TooltipAttribute : Attribute {
  public TooltipAttribute(string tooltip) {}
}

public sealed class DefaultExecutionOrder : Attribute {
  public DefaultExecutionOrder(int order) {
    this.order = order;
  }

  public int order { get; }
}

/// <summary>A destroyed one is equal to null, and throws when it is used.</summary>
public class Object {
  internal bool destroyed;

  public string name { get; set; }

  public static bool operator ==(Object a, Object b) => ReferenceEquals(Live(a), Live(b));
  public static bool operator !=(Object a, Object b) => !(a == b);
  public override bool Equals(object other) => ReferenceEquals(this, other);
  public override int GetHashCode() => base.GetHashCode();

  public static GameObject Instantiate(GameObject original, Transform parent, bool inWorldSpace) {
    var copy = new GameObject(original.name + "(Clone)");
    copy.transform.SetParent(parent, inWorldSpace);
    copy.transform.localScale = original.transform.localScale;
    copy.SetActive(original.activeSelf);
    return copy;
  }

  /// <summary>It happens at the end of the frame, and takes the children too.</summary>
  public static void Destroy(GameObject doomed) => Engine.Doomed.Add(doomed);

  static Object Live(Object own) => ReferenceEquals(own, null) || own.destroyed ? null : own;
}

public sealed class GameObject : Object {
  internal readonly List<Component> components = new List<Component>();
  readonly Transform own;

  public GameObject(string name) {
    this.name = name;
    own = AddComponent<Transform>();
  }

  public Transform transform =>
      destroyed ? throw new InvalidOperationException($"{name} has been destroyed") : own;
  public bool activeSelf { get; private set; } = true;
  public bool activeInHierarchy => activeSelf && (own.parent?.gameObject.activeInHierarchy ?? true);

  public static GameObject CreatePrimitive(PrimitiveType type) => new GameObject(type.ToString());

  public void SetActive(bool value) => activeSelf = value;

  public T AddComponent<T>() where T : Component, new() {
    var component = new T { gameObject = this };
    components.Add(component);
    if (component is MonoBehaviour) {
      Engine.Add(component);
    }
    return component;
  }
}

public class Component : Object {
  public GameObject gameObject { get; internal set; }
  public Transform transform => gameObject.transform;

  public T GetComponent<T>() => gameObject.components.OfType<T>().FirstOrDefault();
}

public class MonoBehaviour : Component {}

public sealed class Camera : Component {
  public static Camera main { get; } = new GameObject("Main Camera").AddComponent<Camera>();
}

public sealed class Transform : Component {
  internal readonly List<Transform> children = new List<Transform>();

  public Transform parent { get; private set; }
  public int childCount => children.Count;
  public Vector3 localPosition { get; set; }
  public Quaternion localRotation { get; set; } = new Quaternion(0, 0, 0, 1);
  public Vector3 localScale { get; set; } = new Vector3(1, 1, 1);

  /// <summary>Only a root's can be set here.</summary>
  public Vector3 position {
    get { return TransformPoint(new Vector3()); }
    set { localPosition = parent == null ? value : throw new NotSupportedException(); }
  }

  public Vector3 TransformPoint(Vector3 point) {
    Vector3 inParent = localPosition + localRotation * Vector3.Scale(localScale, point);
    return parent == null ? inParent : parent.TransformPoint(inParent);
  }

  public void SetParent(Transform to, bool worldPositionStays) {
    for (Transform above = to; above != null; above = above.parent) {
      if (above == this || worldPositionStays) {
        throw new NotSupportedException();
      }
    }
    parent?.children.Remove(this);
    parent = to;
    to?.children.Add(this);
  }

  public void LookAt(Transform target) {}
}

public static class Debug {
  public static void LogWarning(object message, Object context) =>
      Engine.Warnings.Add($"{message}");
}

public static class Input {
  public static float GetAxisRaw(string axis) => axis == "Horizontal" ? Engine.StickX : 0;
}

public static class GUI {
  public static void Label(Rect place, string text) => Engine.Label = text;
  public static bool Button(Rect place, string text) => Engine.Clicking;
}

/// <summary>Not in Unity: the tests' hold on the player loop, the screen and the keys.</summary>
public static class Engine {
  sealed class Script {
    public Component Target;
    public Action Start, Update, LateUpdate, OnGUI;
  }

  internal static readonly List<GameObject> Doomed = new List<GameObject>();
  static readonly List<Script> scripts = new List<Script>();
  static readonly Queue<Script> unstarted = new Queue<Script>();

  public static List<string> Warnings { get; } = new List<string>();
  public static string Label { get; set; }
  public static float StickX { get; set; }
  public static bool Clicking { get; set; }

  public static void Frame() {
    while (unstarted.Count > 0) {
      unstarted.Dequeue().Start?.Invoke();
    }
    scripts.ForEach(script => script.Update?.Invoke());
    scripts.ForEach(script => script.LateUpdate?.Invoke());
    scripts.ForEach(script => script.OnGUI?.Invoke());
    for (int index = 0; index < Doomed.Count; ++index) {
      DestroyNow(Doomed[index]);
    }
    Doomed.Clear();
  }

  internal static void Add(Component target) {
    var script = new Script {
      Target = target, Start = Message(target, "Start"), Update = Message(target, "Update"),
      LateUpdate = Message(target, "LateUpdate"), OnGUI = Message(target, "OnGUI")
    };
    scripts.Insert(scripts.Count(other => OrderOf(other.Target) <= OrderOf(target)), script);
    unstarted.Enqueue(script);
    Message(target, "Awake")?.Invoke();
  }

  static void DestroyNow(GameObject doomed) {
    if (doomed == null) {
      return;
    }
    doomed.SetActive(false);
    doomed.components.ForEach(component => Message(component, "OnDisable")?.Invoke());
    doomed.components.ForEach(component => Message(component, "OnDestroy")?.Invoke());
    doomed.transform.children.ToList().ForEach(child => DestroyNow(child.gameObject));
    doomed.transform.SetParent(null, false);
    scripts.RemoveAll(script => script.Target.gameObject == doomed);
    doomed.components.ForEach(component => component.destroyed = true);
    doomed.destroyed = true;
  }

  static int OrderOf(Component target) =>
      target.GetType().GetCustomAttribute<DefaultExecutionOrder>()?.order ?? 0;

  static Action Message(Component target, string name) =>
      (Action)target.GetType().GetMethod(name, BindingFlags.Instance | BindingFlags.NonPublic)
          ?.CreateDelegate(typeof(Action), target);
}

}
