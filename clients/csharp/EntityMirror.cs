// Keeps one object of a game engine for each entity that is to be drawn. It chooses the object's
// kind by the entity's components, and follows poses, parents, scales and the predictor. All
// coordinates are Orrery's. Objects come and go at the render tick, in step with their movement.
using System.Collections.Generic;

namespace Orrery.Hosting {

/// <summary>Local to the parent's object, if there is one.</summary>
public struct Placement {
  public double X, Y, Z;
  public double RotationX, RotationY, RotationZ, RotationW;

  internal bool SameAs(Placement other) =>
      X == other.X && Y == other.Y && Z == other.Z && RotationX == other.RotationX &&
      RotationY == other.RotationY && RotationZ == other.RotationZ && RotationW == other.RotationW;
}

/// <summary>Derive from it for your engine. The client needs Options.Interpolation.</summary>
public abstract class EntityMirror<T> where T : class {
  /// <summary>An entity that matches no component has it, and is made only as a parent.</summary>
  public const int NoKind = -1;
  /// <summary>An entity with more ancestors than this may not be shown.</summary>
  const int MaxDepth = 256;

  sealed class Entry {
    /// <summary>Either may be 0: a predicted spawn has no id yet, and most have no key.</summary>
    public ulong Entity, Key;
    public ulong Parent;
    public int Kind, MadeAs;
    public T Object, AttachedTo;
    public Placement Wanted, Placed;
    public double ScaleX, ScaleY, ScaleZ;
    public bool Resized, Jumped, HadJumped;
    /// <summary>The last frame in which each of these happened to it.</summary>
    public long ListedIn, PosedIn, PredictedIn, VisitedIn, ShownIn;
  }

  readonly List<Entry> entries = new List<Entry>();
  readonly Stack<Entry> spare = new Stack<Entry>();
  readonly Dictionary<ulong, Entry> byEntity = new Dictionary<ulong, Entry>();
  readonly Dictionary<ulong, Entry> byKey = new Dictionary<ulong, Entry>();
  readonly Dictionary<T, Entry> byObject = new Dictionary<T, Entry>();
  /// <summary>They are destroyed last, once their children have other parents.</summary>
  readonly List<T> retired = new List<T>();
  readonly string[] kinds;

  Client followed;
  ulong moves;
  long frame, lastListing, freshPolls;
  ulong[] ids;
  Pose[] poses;
  PredictedEntity[] predicted;

  /// <summary>
  /// An entity's kind is the index of the first of these components that it has. A name that is
  /// null or empty matches every entity.
  /// </summary>
  protected EntityMirror(params string[] components) {
    kinds = System.Array.ConvertAll(components, name => name == "" ? null : name);
  }

  /// <summary>The entity's object, or null if it is not shown.</summary>
  public T Find(ulong entity) {
    Entry entry;
    return byEntity.TryGetValue(entity, out entry) ? entry.Object : null;
  }

  /// <summary>0 for another object, and for a predicted spawn that has no id yet.</summary>
  public ulong EntityOf(T shown) {
    Entry entry;
    return byObject.TryGetValue(shown, out entry) ? entry.Entity : 0;
  }

  /// <summary>Call it once a frame, after sending input. A null client clears it.</summary>
  public void Update(Client client) {
    // In another world, the same ids name other entities.
    if (client != followed || (client != null && client.Moves != moves)) {
      Clear();
    }
    if (client == null) {
      return;
    }
    ++frame;
    if (followed == null || client.FreshPolls != freshPolls) {
      ReadKinds(client.Replica);
      ReadScales(client.Replica);
    }
    followed = client;
    moves = client.Moves;
    freshPolls = client.FreshPolls;
    ReadPoses(client);
    if (client.Predictor != null) {
      ReadPredicted(client.Predictor);
    }
    for (int index = 0; index < entries.Count; ++index) {
      if (entries[index].Kind != NoKind) {
        Show(entries[index], 0);
      }
    }
    Sweep();
  }

  /// <summary>Destroys every object.</summary>
  public void Clear() {
    followed = null;
    lastListing = ++frame;
    Sweep();
  }

  /// <summary>Makes an object with no parent. For NoKind, make an empty one.</summary>
  protected abstract T Create(int kind);
  /// <summary>By now it has no parent, and no other entity's object is its child.</summary>
  protected abstract void Destroy(T shown);
  /// <summary>`parent` is null for a root. Place follows.</summary>
  protected abstract void Attach(T shown, T parent);
  protected abstract void Place(T shown, Placement placement);
  /// <summary>It is called only for an entity whose Scale is, or was, other than 1.</summary>
  protected abstract void Resize(T shown, double x, double y, double z);
  /// <summary>A new object is in its place.</summary>
  protected virtual void OnAppeared(T shown) {}
  /// <summary>It has jumped to its place, and did not pass the places between.</summary>
  protected virtual void OnTeleported(T shown) {}

  // An entity keeps its kind after it has left the replica, because it is drawn a little later.
  void ReadKinds(Replica replica) {
    lastListing = frame;
    for (int index = replica.Entities(ref ids, "Position") - 1; index >= 0; --index) {
      Entry entry = EntryOf(ids[index]);
      entry.ListedIn = frame;
      entry.Kind = NoKind;
    }
    for (int kind = kinds.Length - 1; kind >= 0; --kind) {
      for (int index = replica.Entities(ref ids, kinds[kind]) - 1; index >= 0; --index) {
        Entry entry;
        if (byEntity.TryGetValue(ids[index], out entry)) {
          entry.Kind = kind;
        }
      }
    }
  }

  void ReadScales(Replica replica) {
    Field x = replica.Find("Scale", "x"), y = replica.Find("Scale", "y");
    Field z = replica.Find("Scale", "z");
    foreach (Entry entry in entries) {
      if (entry.ListedIn == frame && IsScaled(entry) && !replica.Has(entry.Entity, "Scale")) {
        SetScale(entry, 1, 1, 1);
      }
    }
    for (int index = replica.Entities(ref ids, "Scale") - 1; index >= 0; --index) {
      ulong id = ids[index];
      Entry entry;
      if (byEntity.TryGetValue(id, out entry)) {
        SetScale(entry, replica.Number(id, x) ?? 1, replica.Number(id, y) ?? 1,
                 replica.Number(id, z) ?? 1);
      }
    }
  }

  static bool IsScaled(Entry entry) => entry.ScaleX != 1 || entry.ScaleY != 1 || entry.ScaleZ != 1;

  static void SetScale(Entry entry, double x, double y, double z) {
    entry.Resized |= entry.ScaleX != x || entry.ScaleY != y || entry.ScaleZ != z;
    entry.ScaleX = x;
    entry.ScaleY = y;
    entry.ScaleZ = z;
  }

  void ReadPoses(Client client) {
    for (int index = client.Poses(ref poses) - 1; index >= 0; --index) {
      Pose pose = poses[index];
      Entry entry = EntryOf(pose.Entity);
      entry.PosedIn = frame;
      entry.Jumped = pose.Teleported;
      // A parent that is there, but has no Position, stands at the origin.
      bool atOrigin = pose.Parent != 0 && !byEntity.ContainsKey(pose.Parent) &&
                      client.Replica.Has(pose.Parent);
      entry.Parent = atOrigin ? 0 : pose.Parent;
      entry.Wanted = new Placement {
        X = pose.X, Y = pose.Y, Z = pose.Z, RotationX = pose.RotationX,
        RotationY = pose.RotationY, RotationZ = pose.RotationZ, RotationW = pose.RotationW
      };
    }
  }

  // What it sets takes the place of the replica's pose, which is in the past.
  void ReadPredicted(Predictor predictor) {
    for (int index = predictor.Frame(ref predicted) - 1; index >= 0; --index) {
      PredictedEntity own = predicted[index];
      Entry entry = EntryOf(own);
      entry.PredictedIn = frame;
      entry.PosedIn = own.Visible ? frame : 0;
      entry.Wanted = new Placement {
        X = own.X, Y = own.Y, Z = own.Z, RotationX = own.RotationX, RotationY = own.RotationY,
        RotationZ = own.RotationZ, RotationW = own.RotationW
      };
      if (entry.Kind == NoKind && entry.ListedIn != lastListing) {
        entry.Kind = KindOf(predictor, own.Key);
      }
    }
  }

  int KindOf(Predictor predictor, ulong key) {
    for (int kind = 0; kind < kinds.Length; ++kind) {
      if (kinds[kind] == null || predictor.Has(key, kinds[kind])) {
        return kind;
      }
    }
    return NoKind;
  }

  Entry EntryOf(ulong entity) {
    Entry entry;
    if (!byEntity.TryGetValue(entity, out entry)) {
      byEntity[entity] = entry = NewEntry();
      entry.Entity = entity;
    }
    return entry;
  }

  // An object stays the same when its entity starts to be predicted, and when a spawn gets its id.
  Entry EntryOf(PredictedEntity own) {
    Entry entry;
    if (!byKey.TryGetValue(own.Key, out entry)) {
      entry = own.Entity != 0 ? EntryOf(own.Entity) : NewEntry();
      byKey.Remove(entry.Key);
      byKey[entry.Key = own.Key] = entry;
    }
    if (entry.Entity != own.Entity) {
      byEntity.Remove(entry.Entity);
      Entry copy;
      if (byEntity.TryGetValue(own.Entity, out copy)) {
        copy.Entity = 0;
        copy.ListedIn = copy.PosedIn = 0;
      }
      if ((entry.Entity = own.Entity) != 0) {
        byEntity[own.Entity] = entry;
      }
    }
    return entry;
  }

  Entry NewEntry() {
    Entry entry = spare.Count > 0 ? spare.Pop() : new Entry();
    entry.Entity = entry.Key = entry.Parent = 0;
    entry.Kind = NoKind;
    entry.ScaleX = entry.ScaleY = entry.ScaleZ = 1;
    entry.Jumped = false;
    entry.ListedIn = entry.PosedIn = entry.PredictedIn = 0;
    entries.Add(entry);
    return entry;
  }

  // A child whose parent is out of view is not shown, because nobody knows where it is.
  bool Show(Entry entry, int depth) {
    if (entry.VisitedIn == frame || entry.PosedIn != frame || depth > MaxDepth) {
      return entry.ShownIn == frame;
    }
    entry.VisitedIn = frame;
    Entry parent = null;
    if (entry.Parent != 0 &&
        !(byEntity.TryGetValue(entry.Parent, out parent) && Show(parent, depth + 1))) {
      return false;
    }
    entry.ShownIn = frame;
    bool isNew = entry.Object == null || entry.MadeAs != entry.Kind;
    if (isNew) {
      Retire(entry);
      entry.Object = Create(entry.MadeAs = entry.Kind);
      byObject[entry.Object] = entry;
      entry.Resized = IsScaled(entry);
    }
    Move(entry, parent?.Object, isNew);
    return true;
  }

  void Move(Entry entry, T parent, bool isNew) {
    bool reattached = !ReferenceEquals(entry.AttachedTo, parent);
    if (reattached) {
      Attach(entry.Object, entry.AttachedTo = parent);
    }
    if (isNew || reattached || !entry.Placed.SameAs(entry.Wanted)) {
      Place(entry.Object, entry.Placed = entry.Wanted);
    }
    if (entry.Resized) {
      entry.Resized = false;
      Resize(entry.Object, entry.ScaleX, entry.ScaleY, entry.ScaleZ);
    }
    // A pose says that it has jumped in every frame until the next snapshot.
    bool jumps = entry.Jumped && !entry.HadJumped;
    entry.HadJumped = entry.Jumped;
    if (isNew) {
      OnAppeared(entry.Object);
    } else if (jumps) {
      OnTeleported(entry.Object);
    }
  }

  void Retire(Entry entry) {
    if (entry.Object == null) {
      return;
    }
    if (entry.AttachedTo != null) {
      Attach(entry.Object, null);
    }
    retired.Add(entry.Object);
    entry.Object = entry.AttachedTo = null;
  }

  void Sweep() {
    for (int index = 0; index < entries.Count; ++index) {
      if (entries[index].ShownIn != frame) {
        Retire(entries[index]);
      }
    }
    while (retired.Count > 0) {
      T old = retired[retired.Count - 1];
      retired.RemoveAt(retired.Count - 1);
      try {
        Destroy(old);
      } finally {
        byObject.Remove(old);
      }
    }
    for (int index = entries.Count - 1; index >= 0; --index) {
      Entry entry = entries[index];
      if (entry.ListedIn != lastListing && entry.PosedIn != frame && entry.PredictedIn != frame) {
        byEntity.Remove(entry.Entity);
        byKey.Remove(entry.Key);
        entries[index] = entries[entries.Count - 1];
        entries.RemoveAt(entries.Count - 1);
        spare.Push(entry);
      }
    }
  }
}

}
