// Turns the native library's notices into C# events, on the thread that polls. No handler runs
// under the client's lock, so one that takes long does not hold up the BackgroundPoller.
using System;
using System.Collections.Generic;

using Orrery.Internal;
using Orrery.Typed;

namespace Orrery {

public sealed partial class Client {
  /// <summary>The typed handlers of one event.</summary>
  abstract class Subscription {
    /// <summary>Copies the event, which lasts only while the lock is held.</summary>
    public abstract void Load(IntPtr native);
    public abstract void Raise(ulong tick);
  }

  sealed class Subscription<T> : Subscription, IFieldSource where T : struct, IEvent {
    readonly Layout layout = default(T).Layout;
    IntPtr loading;
    T loaded;

    public Action<ulong, T> Handlers;

    public override void Load(IntPtr native) {
      loading = native;
      loaded = FieldReader.Read<T>(this);
    }

    public override void Raise(ulong tick) => Handlers?.Invoke(tick, loaded);

    public bool TryRead(int field, out Native.Value value) =>
        Native.Check(Native.orrery_struct_get(loading, layout.NativeFields[field], out value)) == 1;
  }

  /// <summary>By the event's name.</summary>
  readonly Dictionary<string, Subscription> subscriptions = new Dictionary<string, Subscription>();

  public event Action<ulong> Entered;
  /// <summary>With the component's name. It needs <see cref="Options.ReportChanges"/>.</summary>
  public event Action<ulong, string> Changed;
  /// <summary>It is out of view, or hidden.</summary>
  public event Action<ulong> Left;
  public event Action<ulong> Destroyed;
  public event Action<Answer> Answered;
  /// <summary>
  /// An event of the world's, with its tick. Each is a new Struct, which the handler may keep. To
  /// make no garbage, use On.
  /// </summary>
  public event Action<ulong, Struct> Heard;

  /// <summary>Calls the handler with the tick and the fields of each event of this type.</summary>
  public void On<T>(Action<ulong, T> handler) where T : struct, IEvent =>
      SubscriptionTo<T>().Handlers += handler;

  public void Off<T>(Action<ulong, T> handler) where T : struct, IEvent =>
      SubscriptionTo<T>().Handlers -= handler;

  /// <summary>Whether a notice of this kind might reach a handler. Any thread may ask.</summary>
  internal bool Listens(Native.Notices kind) {
    switch (kind) {
      case Native.Notices.Entered: return Entered != null;
      case Native.Notices.Changed: return Changed != null;
      case Native.Notices.Left: return Left != null;
      case Native.Notices.Destroyed: return Destroyed != null;
      case Native.Notices.Answer: return Answered != null;
      default: return Heard != null || subscriptions.Count > 0;
    }
  }

  Subscription<T> SubscriptionTo<T>() where T : struct, IEvent {
    string name = default(T).Layout.Name;
    Subscription known;
    if (!subscriptions.TryGetValue(name, out known)) {
      subscriptions[name] = known = new Subscription<T>();
    }
    if (!(known is Subscription<T>)) {
      throw new ArgumentException($"this client already reads the event {name} as another type");
    }
    return (Subscription<T>)known;
  }

  // Poll calls it also when it fails, so what came before an error is still told.
  void RaiseEvents() {
    while (true) {
      Notice notice;
      Subscription typed;
      lock (client) {
        if (client.IsClosed || !TakeNotice(out notice, out typed)) {
          return;
        }
      }
      Raise(notice, typed);
    }
  }

  // What the background thread has kept is older than what the native library has.
  bool TakeNotice(out Notice notice, out Subscription typed) {
    typed = null;
    if (poller != null && poller.Backlog.TryTake(out notice)) {
      if (notice.Event != null && subscriptions.TryGetValue(notice.Event.Name, out typed)) {
        IntPtr copy = notice.Event.ToNative();
        try {
          typed.Load(copy);
        } finally {
          Native.orrery_struct_free(copy);
        }
      }
      return true;
    }
    IntPtr native;
    if (!Notice.TryTake(client, out notice, out native)) {
      return false;
    }
    if (native != IntPtr.Zero) {
      notice.Event = Heard != null ? Struct.From(native) : null;
      if (subscriptions.TryGetValue(Utf8.Read(Native.orrery_struct_name(native)), out typed)) {
        typed.Load(native);
      }
    }
    return true;
  }

  void Raise(Notice notice, Subscription typed) {
    switch (notice.Kind) {
      case Native.Notices.Entered:
        Entered?.Invoke(notice.Entity);
        break;
      case Native.Notices.Changed:
        Changed?.Invoke(notice.Entity, Replica.Components[notice.Detail]);
        break;
      case Native.Notices.Left:
        Left?.Invoke(notice.Entity);
        break;
      case Native.Notices.Destroyed:
        Destroyed?.Invoke(notice.Entity);
        break;
      case Native.Notices.Answer:
        Answered?.Invoke(new Answer {
          Sequence = notice.Sequence, Outcome = (Outcome)notice.Detail, Tick = notice.Tick,
          Entity = notice.Entity, Reason = notice.Reason
        });
        break;
      case Native.Notices.Event:
        typed?.Raise(notice.Tick);
        if (notice.Event != null) {
          Heard?.Invoke(notice.Tick, notice.Event);
        }
        break;
    }
  }
}

}
