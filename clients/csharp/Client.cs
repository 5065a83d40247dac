// A connection to a server, driven from the caller's own loop, such as Unity's Update.
using System;
using System.Collections.Generic;
using System.IO;
using System.Runtime.InteropServices;

namespace Orrery {

/// <summary>The connection could not be made, or has ended for good.</summary>
public class DisconnectedException : IOException {
  public DisconnectedException(string message) : base(message) {}
}

public enum Outcome { Accepted, Rejected, Duplicate }

public struct Answer {
  /// <summary>What Send returned, or 0 for a complaint about an input.</summary>
  public ulong Sequence;
  public Outcome Outcome;
  /// <summary>The first that shows its effect.</summary>
  public ulong Tick;
  /// <summary>What it made, or 0.</summary>
  public ulong Entity;
  public string Reason;
}

/// <summary>Local to the parent, if there is one.</summary>
[StructLayout(LayoutKind.Sequential)]
public struct Pose {
  public ulong Entity, Parent;
  public double X, Y, Z;
  public double RotationX, RotationY, RotationZ, RotationW;
  readonly int teleported;

  /// <summary>It jumped here, and did not pass the places between.</summary>
  public bool Teleported => teleported != 0;
}

/// <summary>Use it from one thread at a time. Its events are raised by Poll and Flush.</summary>
public sealed partial class Client : IDisposable {
  /// <summary>A file that the scene marks as public.</summary>
  public struct Asset {
    public string Name, Sha256;
    /// <summary>Empty unless the world has several files of this name.</summary>
    public string SubScene;
    public ulong Size;
  }

  readonly Handle client;
  /// <summary>By hash. FetchAsset may be called in each frame, so it keeps its array.</summary>
  readonly Dictionary<string, byte[]> arriving = new Dictionary<string, byte[]>();

  /// <summary>Takes HOST:PORT, and waits to be welcomed, and admitted if it joins.</summary>
  public Client(string address, Options options = null) {
    IntPtr made;
    Native.Check(Native.orrery_options_new(out made));
    using (var native = new Handle(made, Native.orrery_options_free)) {
      (options ?? new Options()).CopyTo(native);
      Native.Check(Native.orrery_connect(address, native, out made));
    }
    client = new Handle(made, Native.orrery_close);
    Replica = new Replica(client);
    Predictor = string.IsNullOrEmpty(options?.Predictor) ? null : new Predictor(client);
  }

  public event Action<ulong> Entered;
  /// <summary>With the component's name. It needs <see cref="Options.ReportChanges"/>.</summary>
  public event Action<ulong, string> Changed;
  /// <summary>It is out of view, or hidden.</summary>
  public event Action<ulong> Left;
  public event Action<ulong> Destroyed;
  public event Action<Answer> Answered;
  /// <summary>An event of the world's, with its tick.</summary>
  public event Action<ulong, Struct> Heard;

  public Replica Replica { get; }
  /// <summary>Null unless <see cref="Options.Predictor"/> names one.</summary>
  public Predictor Predictor { get; }
  /// <summary>False while it is trying to connect again.</summary>
  public bool Connected => Native.Check(Native.orrery_connected(client)) == 1;
  /// <summary>The replica has everything in the latest views, all at one tick.</summary>
  public bool InStep => Native.Check(Native.orrery_in_step(client)) == 1;
  public double ServerTick => Native.orrery_server_tick(client);
  /// <summary>As of the last snapshot. The clocks here then stand still.</summary>
  public bool Paused => Native.Check(Native.orrery_paused(client)) == 1;
  /// <summary>The newest input of PaceInput is for this tick, rounded up.</summary>
  public double InputTime => Native.orrery_input_time(client);
  /// <summary>The tick of the last input that the replica's copy of the player includes.</summary>
  public ulong ConfirmedInputTick => Native.orrery_confirmed_input_tick(client);
  public int TickRate => Native.Check(Native.orrery_tick_rate(client));
  public int TicksPerSnapshot => Native.Check(Native.orrery_ticks_per_snapshot(client));
  public ulong Desyncs => Native.orrery_desyncs(client);
  /// <summary>Datagrams are arriving. If not, TCP carries everything by itself.</summary>
  public bool UsesUdp => Native.Check(Native.orrery_uses_udp(client)) == 1;
  public ulong Datagrams => Native.orrery_datagrams(client);
  /// <summary>The player's entity or the service's, and 0 for a spectator.</summary>
  public ulong Entity => Native.orrery_self(client);
  /// <summary>The highest sequence number in use, also by an earlier run of a service.</summary>
  public ulong LastCommand => Native.orrery_last_command(client);
  /// <summary>A secret, which changes at each connection.</summary>
  public string ResumeToken => Native.String(Native.orrery_resume_token(client));

  /// <summary>
  /// Sends and receives, and waits up to the timeout for a snapshot. Returns whether one came. Call
  /// it at least every few seconds.
  /// </summary>
  public bool Poll(TimeSpan timeout = default(TimeSpan)) =>
      AfterEvents(Native.orrery_poll(client, Milliseconds(timeout)));

  /// <summary>Polls until every command has its answer, or returns false at the timeout.</summary>
  public bool Flush(TimeSpan timeout) =>
      AfterEvents(Native.orrery_flush(client, Milliseconds(timeout)));

  /// <summary>The world's public assets. They may differ after it has connected again.</summary>
  public List<Asset> Assets() {
    var assets = new List<Asset>();
    Native.Asset got;
    while (Native.Check(Native.orrery_asset(client, assets.Count, out got)) == 1) {
      assets.Add(new Asset {
        Name = Native.String(got.Name), Sha256 = Native.String(got.Sha256),
        SubScene = Native.String(got.SubScene), Size = got.Size
      });
    }
    return assets;
  }

  /// <summary>
  /// Polls until it has the asset, and checks its hash. At the timeout it returns null, and goes on
  /// fetching in each Poll: call it again.
  /// </summary>
  public byte[] FetchAsset(string sha256, TimeSpan timeout = default(TimeSpan)) {
    byte[] bytes;
    if (!arriving.TryGetValue(sha256, out bytes)) {
      bytes = new byte[checked((int)Assets().Find(asset => asset.Sha256 == sha256).Size)];
    }
    arriving.Remove(sha256);
    int result =
        Native.orrery_fetch_asset(client, sha256, Milliseconds(timeout), bytes, Native.Size(bytes));
    if (result == 0) {
      arriving[sha256] = bytes;
    }
    return AfterEvents(result) ? bytes : null;
  }

  public void SetViews(params View[] views) =>
      Native.Check(Native.orrery_set_views(client, View.ToNative(views), Native.Size(views)));

  /// <summary>It is applied once, whatever happens to the connection.</summary>
  public ulong Send(Struct command) {
    using (Handle native = command.ToNative()) {
      ulong sequence;
      Check(Native.orrery_send(client, native, out sequence));
      return sequence;
    }
  }

  /// <summary>For the coming tick. Send at least ten a second, or the server lets go.</summary>
  public void SendInput(params Struct[] inputs) =>
      WithNative(inputs, all => Native.orrery_send_input(client, all, Native.Size(all)));

  /// <summary>
  /// Call it once a frame, in place of SendInput. It sends these for each tick that has become due,
  /// so that the server has one input for every tick at any frame rate, and returns for how many.
  /// </summary>
  public int PaceInput(params Struct[] inputs) =>
      WithNative(inputs, all => Native.orrery_pace_input(client, all, Native.Size(all), null));

  /// <summary>For a program that draws another tick than the last RenderTick.</summary>
  public int PaceInput(double seen, params Struct[] inputs) => WithNative(
      inputs, all => Native.orrery_pace_input(client, all, Native.Size(all), new[] { seen }));

  /// <summary>
  /// The tick to draw now, as far behind as latency, jitter and the fastest view need.
  /// </summary>
  public double RenderTick() => Native.orrery_render_tick(client);

  /// <summary>
  /// Fills the array, which it enlarges if it must, with smoothed poses, and returns how many. The
  /// tick is by default RenderTick().
  /// </summary>
  public int Poses(ref Pose[] poses, double? tick = null) {
    double when = tick ?? RenderTick();
    poses = poses ?? new Pose[0];
    int count = Native.Check(Native.orrery_poses(client, when, poses, Native.Size(poses)));
    if (count <= poses.Length) {
      return count;
    }
    poses = new Pose[count + count / 2];
    return Poses(ref poses, when);
  }

  /// <summary>Ends the player at once, and the connection.</summary>
  public void Leave() => Native.Check(Native.orrery_leave(client));

  /// <summary>Hangs up. A player that has not left stays for the grace period.</summary>
  public void Dispose() => client.Dispose();

  internal static uint Milliseconds(TimeSpan time) =>
      (uint)Math.Max(0, Math.Min(uint.MaxValue, time.TotalMilliseconds));

  static int WithNative(Struct[] structs, Func<IntPtr[], int> call) {
    Handle[] natives = Array.ConvertAll(structs, value => value.ToNative());
    try {
      return Native.Check(call(Array.ConvertAll(natives, native => native.DangerousGetHandle())));
    } finally {
      Array.ForEach(natives, native => native.Dispose());
    }
  }

  // What came before an error is still told.
  bool AfterEvents(int result) {
    try {
      return Check(result) == 1;
    } finally {
      Native.Notice notice;
      while (!client.IsClosed && Native.Check(Native.orrery_next_notice(client, out notice)) == 1) {
        Raise(notice);
      }
    }
  }

  void Raise(Native.Notice notice) {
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
          Entity = notice.Entity, Reason = Native.String(notice.Reason)
        });
        break;
      case Native.Notices.Event:
        Heard?.Invoke(notice.Tick, Struct.From(notice.Event));
        break;
    }
  }
}

}
