// A notice of the native library's, in a form that outlasts the next native call.
using System;

namespace Orrery.Internal {

struct Notice {
  public Native.Notices Kind;
  /// <summary>The component that changed, or an answer's outcome.</summary>
  public int Detail;
  public ulong Entity, Tick, Sequence;
  public string Reason;
  /// <summary>Null until someone who needs it copies the native event.</summary>
  public Struct Event;

  /// <summary>Takes the oldest. `nativeEvent` is zero, or lasts until the next is taken.</summary>
  public static bool TryTake(Handle client, out Notice notice, out IntPtr nativeEvent) {
    Native.Notice got;
    bool found = Native.Check(Native.orrery_next_notice(client, out got)) == 1;
    notice = new Notice {
      Kind = got.Kind, Detail = got.Detail, Entity = got.Entity, Tick = got.Tick,
      Sequence = got.Sequence, Reason = Utf8.Read(got.Reason)
    };
    nativeEvent = got.Event;
    return found;
  }
}

}
