// The notices that came while the program was not polling, in their order. It keeps every one, but
// only one change for each component of an entity: a change carries no value, and the handler reads
// the newest from the replica. So entities that only move do not make it grow.
using System;
using System.Collections.Generic;

namespace Orrery.Internal {

sealed class Backlog {
  struct Change : IEquatable<Change> {
    public ulong Entity;
    public int Component;

    public bool Equals(Change other) => Entity == other.Entity && Component == other.Component;
    public override int GetHashCode() => unchecked(Entity.GetHashCode() * 397 + Component);
  }

  Queue<Notice> notices = new Queue<Notice>();
  HashSet<Change> changes = new HashSet<Change>();
  /// <summary>If so, its arrays are let go once it is empty.</summary>
  bool grewLarge;

  /// <summary>About how much memory the notices take.</summary>
  public ulong Bytes { get; private set; }

  public void Add(Notice notice) {
    if (notice.Kind != Native.Notices.Changed || changes.Add(ChangeOf(notice))) {
      notices.Enqueue(notice);
      Bytes += SizeOf(notice);
      grewLarge |= notices.Count > 4096;
    }
  }

  public bool TryTake(out Notice notice) {
    if (notices.Count == 0) {
      notice = default(Notice);
      return false;
    }
    notice = notices.Dequeue();
    Bytes -= SizeOf(notice);
    if (notices.Count == 0 && grewLarge) {
      notices = new Queue<Notice>();
      changes = new HashSet<Change>();
      grewLarge = false;
    } else if (notice.Kind == Native.Notices.Changed) {
      changes.Remove(ChangeOf(notice));
    }
    return true;
  }

  static Change ChangeOf(Notice notice) =>
      new Change { Entity = notice.Entity, Component = notice.Detail };

  // These allow for the room that a growing queue or dictionary leaves empty.
  static ulong SizeOf(Notice notice) {
    const int PerNotice = 128, PerEvent = 256, PerField = 96;
    int bytes = PerNotice + sizeof(char) * notice.Reason.Length;
    if (notice.Event != null) {
      bytes += PerEvent;
      foreach (KeyValuePair<string, object> field in notice.Event) {
        bytes += PerField + sizeof(char) * ((field.Value as string)?.Length ?? 0);
      }
    }
    return (ulong)bytes;
  }
}

}
