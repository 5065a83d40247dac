// The functions and structs of orrery/client.h. IL2CPP can compile all of them: only numbers,
// pointers, SafeHandles and blittable structs and arrays cross, and nothing calls back into managed
// code. Text goes in as the bytes that Utf8 makes.
using System;
using System.Runtime.InteropServices;

using Orrery.Internal;

namespace Orrery {

static partial class Native {
#if (UNITY_IOS || UNITY_TVOS) && !UNITY_EDITOR
  // There, the library is linked into the program.
  const string Library = "__Internal";
#else
  const string Library = "orrery";
#endif

  public const int None = 0x7fffffff, Any = 0x7ffffffe;

  public enum Kind { Bool, Signed, Unsigned, Number, Text }

  public enum Presence { Absent, On, Off }

  [Flags]
  public enum Notices : uint {
    Entered = 1, Changed = 2, Left = 4, Destroyed = 8, Answer = 16, Event = 32
  }

  [StructLayout(LayoutKind.Sequential)]
  public struct Value {
    public Kind Kind;
    public long Integer;
    public double Number;
    public IntPtr Text;

    public object Boxed() {
      switch (Kind) {
        case Kind.Bool: return Integer != 0;
        case Kind.Signed: return Integer;
        case Kind.Unsigned: return unchecked((ulong)Integer);
        case Kind.Number: return Number;
        default: return Utf8.Read(Text);
      }
    }
  }

  [StructLayout(LayoutKind.Sequential)]
  public struct View {
    public double X, Z, Width, Depth;
    public ulong Follow;
    public IntPtr Components;
    public int Tier;
  }

  [StructLayout(LayoutKind.Sequential)]
  public struct Notice {
    public Notices Kind;
    public int Detail;
    public ulong Entity, Tick, Sequence;
    public IntPtr Reason, Event;
  }

  [StructLayout(LayoutKind.Sequential)]
  public struct Asset {
    public IntPtr Name, Sha256, SubScene;
    public ulong Size;
  }

  [StructLayout(LayoutKind.Sequential)]
  public struct Prediction {
    public ulong Tick, ConfirmedTick, ConfirmedInput, Checked, Corrected, Repeated;
    public IntPtr Problem;
  }

  /// <summary>Turns an error code into an exception.</summary>
  public static int Check(int result) {
    if (result >= 0) {
      return result;
    }
    string message = Utf8.Read(orrery_error());
    switch (result) {
      case -1: throw new ArgumentException(message);
      case Disconnected: throw new DisconnectedException(message);
      default: throw new InvalidOperationException(message);
    }
  }

  public static UIntPtr Size(Array array) => (UIntPtr)array.Length;

  [DllImport(Library)] public static extern IntPtr orrery_error();
  [DllImport(Library)] public static extern int orrery_struct_new(byte[] name, out IntPtr made);
  [DllImport(Library)] public static extern void orrery_struct_free(IntPtr value);
  [DllImport(Library)]
  public static extern int orrery_struct_set(IntPtr value, byte[] field, ref Value to);
  [DllImport(Library)]
  public static extern int orrery_struct_set_text(IntPtr value, byte[] field, byte[] to);
  [DllImport(Library)]
  public static extern int orrery_struct_set_data(IntPtr value, byte[] data, UIntPtr size);
  [DllImport(Library)] public static extern IntPtr orrery_struct_name(IntPtr value);
  [DllImport(Library)] public static extern IntPtr orrery_struct_field(IntPtr value, int index);
  [DllImport(Library)]
  public static extern int orrery_struct_get(IntPtr value, byte[] field, out Value got);
  [DllImport(Library)] public static extern int orrery_options_new(out IntPtr made);
  [DllImport(Library)] public static extern void orrery_options_free(IntPtr options);
  [DllImport(Library)]
  public static extern int orrery_options_set_name(Handle options, byte[] name);
  [DllImport(Library)]
  public static extern int orrery_options_set_token(Handle options, byte[] token);
  [DllImport(Library)]
  public static extern int orrery_options_set_world(Handle options, byte[] world);
  [DllImport(Library)] public static extern int orrery_options_set_tls(Handle options, byte[] file);
  [DllImport(Library)]
  public static extern int orrery_options_set_views(Handle options, View[] views, UIntPtr count);
  [DllImport(Library)]
  public static extern int orrery_options_set_player(Handle options, IntPtr payload);
  [DllImport(Library)]
  public static extern int orrery_options_set_resume(Handle options, byte[] token);
  [DllImport(Library)]
  public static extern int orrery_options_set_service(Handle options, byte[] name);
  [DllImport(Library)]
  public static extern int orrery_options_set_retry_ms(Handle options, uint milliseconds);
  [DllImport(Library)]
  public static extern int orrery_options_set_max_memory(Handle options, UIntPtr bytes);
  [DllImport(Library)]
  public static extern int orrery_options_set_notices(Handle options, Notices kinds);
  [DllImport(Library)]
  public static extern int orrery_options_set_interpolation(Handle options, int on);
  [DllImport(Library)]
  public static extern int orrery_options_set_extrapolation(Handle options, double ticks);
  [DllImport(Library)]
  public static extern int orrery_connect(byte[] address, Handle options, out IntPtr made);
  [DllImport(Library)] public static extern void orrery_close(IntPtr client);
  [DllImport(Library)] public static extern int orrery_poll(Handle client, uint timeoutMs);
  [DllImport(Library)]
  public static extern int orrery_set_views(Handle client, View[] views, UIntPtr count);
  [DllImport(Library)] public static extern int orrery_connected(Handle client);
  [DllImport(Library)] public static extern int orrery_set_token(Handle client, byte[] token);
  [DllImport(Library)] public static extern int orrery_in_step(Handle client);
  [DllImport(Library)] public static extern ulong orrery_tick(Handle client);
  [DllImport(Library)] public static extern double orrery_server_tick(Handle client);
  [DllImport(Library)] public static extern double orrery_render_tick(Handle client);
  [DllImport(Library)] public static extern int orrery_paused(Handle client);
  [DllImport(Library)] public static extern int orrery_tick_rate(Handle client);
  [DllImport(Library)] public static extern int orrery_ticks_per_snapshot(Handle client);
  [DllImport(Library)] public static extern ulong orrery_desyncs(Handle client);
  [DllImport(Library)] public static extern int orrery_options_set_udp(Handle options, int on);
  [DllImport(Library)] public static extern int orrery_uses_udp(Handle client);
  [DllImport(Library)] public static extern ulong orrery_datagrams(Handle client);
  [DllImport(Library)]
  public static extern int orrery_next_notice(Handle client, out Notice notice);
  [DllImport(Library)]
  public static extern int orrery_asset(Handle client, int index, out Asset got);
  [DllImport(Library)]
  public static extern int orrery_fetch_asset(
      Handle client, byte[] sha256, uint timeoutMs, [Out] byte[] bytes, UIntPtr capacity);
  [DllImport(Library)] public static extern ulong orrery_self(Handle client);
  [DllImport(Library)] public static extern IntPtr orrery_resume_token(Handle client);
  [DllImport(Library)]
  public static extern int orrery_send(Handle client, IntPtr command, out ulong sequence);
  [DllImport(Library)]
  public static extern int orrery_send_numbered(Handle client, IntPtr command, ulong sequence);
  [DllImport(Library)] public static extern ulong orrery_durable_command(Handle client);
  [DllImport(Library)] public static extern ulong orrery_last_command(Handle client);
  [DllImport(Library)] public static extern int orrery_flush(Handle client, uint timeoutMs);
  [DllImport(Library)]
  public static extern int orrery_send_input(Handle client, IntPtr[] inputs, UIntPtr count);
  [DllImport(Library)]
  public static extern int orrery_pace_input(
      Handle client, IntPtr[] inputs, UIntPtr count, double[] seen);
  [DllImport(Library)] public static extern double orrery_input_time(Handle client);
  [DllImport(Library)] public static extern ulong orrery_confirmed_input_tick(Handle client);
  [DllImport(Library)]
  public static extern int orrery_unconfirmed_inputs(
      Handle client, [Out] ulong[] ticks, UIntPtr capacity);
  [DllImport(Library)]
  public static extern IntPtr orrery_unconfirmed_input(Handle client, int index, int which);
  [DllImport(Library)] public static extern int orrery_leave(Handle client);
  [DllImport(Library)] public static extern int orrery_leave_within(Handle client, uint timeoutMs);
  [DllImport(Library)] public static extern int orrery_find_component(Handle client, byte[] name);
  [DllImport(Library)]
  public static extern int orrery_find_field(Handle client, int component, byte[] name);
  [DllImport(Library)]
  public static extern IntPtr orrery_component_name(Handle client, int component);
  [DllImport(Library)]
  public static extern IntPtr orrery_field_name(Handle client, int component, int field);
  [DllImport(Library)]
  public static extern int orrery_entities(
      Handle client, int component, [Out] ulong[] ids, UIntPtr capacity);
  [DllImport(Library)]
  public static extern int orrery_has(Handle client, ulong entity, int component);
  [DllImport(Library)]
  public static extern int orrery_elements(Handle client, ulong entity, int component);
  [DllImport(Library)]
  public static extern int orrery_get(
      Handle client, ulong entity, int component, int field, int element, out Value got);
  [DllImport(Library)]
  public static extern int orrery_poses(
      Handle client, double tick, [Out] Pose[] poses, UIntPtr capacity);
  [DllImport(Library)]
  public static extern int orrery_options_set_predictor(Handle options, byte[] file);
  [DllImport(Library)]
  public static extern int orrery_predicted(
      Handle client, [Out] PredictedEntity[] entities, UIntPtr capacity);
  [DllImport(Library)]
  public static extern int orrery_predicted_number(
      Handle client, ulong key, byte[] component, byte[] field, out double got);
  [DllImport(Library)]
  public static extern int orrery_prediction(Handle client, out Prediction got);
}

}
