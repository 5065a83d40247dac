// A connection to a server, driven from the caller's own loop, such as Unity's Update.
using System;
using System.Collections.Generic;
using System.IO;
using System.Runtime.InteropServices;

using Orrery.Internal;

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

  /// <summary>The inputs that were sent for one tick.</summary>
  public struct SentInput {
    public ulong Tick;
    public Struct[] Inputs;
  }

  readonly Handle client;
  /// <summary>Null unless the options ask for one.</summary>
  readonly BackgroundPoller poller;
  /// <summary>By hash. FetchAsset may be called in each frame, so it keeps its array.</summary>
  readonly Dictionary<string, byte[]> arriving = new Dictionary<string, byte[]>();
  readonly InputList inputList = new InputList();
  readonly ViewList viewList = new ViewList();
  readonly double[] seenTick = new double[1];

  /// <summary>Takes HOST:PORT, and waits to be welcomed, and admitted if it joins.</summary>
  public Client(string address, Options options = null)
      : this(Connect(address, (options ?? new Options()).ToNative()), options ?? new Options()) {}

  Client(Handle connected, Options options) {
    client = connected;
    Replica = new Replica(client);
    Predictor = string.IsNullOrEmpty(options.Predictor) ? null : new Predictor(client);
    poller = options.KeepAlive ? new BackgroundPoller(client, options.MaxBacklog, this) : null;
  }

  public Replica Replica { get; }
  /// <summary>Null unless <see cref="Options.Predictor"/> names one.</summary>
  public Predictor Predictor { get; }
  /// <summary>False while it is trying to connect again.</summary>
  public bool Connected => poller?.Ending == null && client.Is(own => Native.orrery_connected(own));
  /// <summary>The replica has everything in the latest views, all at one tick.</summary>
  public bool InStep => client.Is(own => Native.orrery_in_step(own));
  public double ServerTick => client.Ask(own => Native.orrery_server_tick(own));
  /// <summary>As of the last snapshot. The clocks here then stand still.</summary>
  public bool Paused => client.Is(own => Native.orrery_paused(own));
  /// <summary>The newest input of PaceInput is for this tick, rounded up.</summary>
  public double InputTime => client.Ask(own => Native.orrery_input_time(own));
  /// <summary>The tick of the last input that the replica's copy of the player includes.</summary>
  public ulong ConfirmedInputTick => client.Ask(own => Native.orrery_confirmed_input_tick(own));
  public int TickRate => Native.Check(client.Ask(own => Native.orrery_tick_rate(own)));
  public int TicksPerSnapshot =>
      Native.Check(client.Ask(own => Native.orrery_ticks_per_snapshot(own)));
  public ulong Desyncs => client.Ask(own => Native.orrery_desyncs(own));
  /// <summary>Datagrams are arriving. If not, TCP carries everything by itself.</summary>
  public bool UsesUdp => client.Is(own => Native.orrery_uses_udp(own));
  public ulong Datagrams => client.Ask(own => Native.orrery_datagrams(own));
  /// <summary>The player's entity or the service's, and 0 for a spectator.</summary>
  public ulong Entity => client.Ask(own => Native.orrery_self(own));
  /// <summary>The highest sequence number in use, also by an earlier run of a service.</summary>
  public ulong LastCommand => client.Ask(own => Native.orrery_last_command(own));
  /// <summary>
  /// Every command up to this one has its answer, and will outlast a crash of the server. It stays
  /// 0 with a server that keeps no journal.
  /// </summary>
  public ulong DurableCommand => client.Ask(own => Native.orrery_durable_command(own));
  /// <summary>A secret, which changes at each connection.</summary>
  public string ResumeToken => client.Text(own => Native.orrery_resume_token(own));
  /// <summary>How many calls of Poll have returned true.</summary>
  internal long FreshPolls { get; private set; }

  /// <summary>
  /// Sends and receives, and waits up to the timeout for a snapshot. Returns whether one came. Call
  /// it at least every few seconds, or set <see cref="Options.KeepAlive"/>.
  /// </summary>
  public bool Poll(TimeSpan timeout = default(TimeSpan)) {
    try {
      lock (client) {
        bool came = poller != null && poller.TakeSnapshot();
        came |= Polled(Native.orrery_poll(Live(), came ? 0 : Milliseconds(timeout)));
        FreshPolls += came ? 1 : 0;
        return came;
      }
    } finally {
      RaiseEvents();
    }
  }

  /// <summary>Polls until every command has its answer, or returns false at the timeout.</summary>
  public bool Flush(TimeSpan timeout) {
    try {
      lock (client) {
        return Polled(Native.orrery_flush(Live(), Milliseconds(timeout)));
      }
    } finally {
      RaiseEvents();
    }
  }

  /// <summary>Replaces the join token for later connections. Renew it before it expires.</summary>
  public void SetToken(string token) {
    lock (client) {
      Native.Check(Native.orrery_set_token(client, Utf8.Argument(token)));
    }
  }

  /// <summary>The world's public assets. They may differ after it has connected again.</summary>
  public List<Asset> Assets() {
    var assets = new List<Asset>();
    lock (client) {
      Native.Asset got;
      while (Native.Check(Native.orrery_asset(client, assets.Count, out got)) == 1) {
        assets.Add(new Asset {
          Name = Utf8.Read(got.Name), Sha256 = Utf8.Read(got.Sha256),
          SubScene = Utf8.Read(got.SubScene), Size = got.Size
        });
      }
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
      bytes = new byte[SizeOfAsset(sha256)];
    }
    arriving.Remove(sha256);
    try {
      lock (client) {
        if (Polled(Native.orrery_fetch_asset(
                Live(), Utf8.Argument(sha256), Milliseconds(timeout), bytes, Native.Size(bytes)))) {
          return bytes;
        }
      }
      arriving[sha256] = bytes;
      return null;
    } finally {
      RaiseEvents();
    }
  }

  public void SetViews(params View[] views) {
    lock (client) {
      using (viewList) {
        viewList.Set(views);
        Native.Check(Native.orrery_set_views(client, viewList.Views, viewList.Count));
      }
    }
  }

  /// <summary>
  /// The tick to draw now, as far behind as latency, jitter and the fastest view need.
  /// </summary>
  public double RenderTick() => client.Ask(own => Native.orrery_render_tick(own));

  /// <summary>
  /// Fills the array, which it enlarges if it must, with smoothed poses, and returns how many. The
  /// tick is by default RenderTick().
  /// </summary>
  public int Poses(ref Pose[] poses, double? tick = null) {
    lock (client) {
      double when = tick ?? RenderTick();
      Arrays.Reserve(ref poses, 0);
      int count = Native.Check(Native.orrery_poses(client, when, poses, Native.Size(poses)));
      if (count > poses.Length) {
        Arrays.Reserve(ref poses, count);
        Native.Check(Native.orrery_poses(client, when, poses, Native.Size(poses)));
      }
      return count;
    }
  }

  /// <summary>Ends the player at once, and the connection.</summary>
  public void Leave() => Native.Check(client.Ask(own => Native.orrery_leave(own)));

  /// <summary>The same, but it waits only so long. True if the server confirmed it.</summary>
  public bool Leave(TimeSpan timeout) {
    lock (client) {
      return Native.Check(Native.orrery_leave_within(client, Milliseconds(timeout))) == 1;
    }
  }

  /// <summary>Hangs up. A player that has not left stays for the grace period.</summary>
  public void Dispose() {
    poller?.Stop();
    client.Dispose();
  }

  internal static uint Milliseconds(TimeSpan time) =>
      (uint)Math.Max(0, Math.Min(uint.MaxValue, time.TotalMilliseconds));

  int SizeOfAsset(string sha256) => checked((int)Assets().Find(own => own.Sha256 == sha256).Size);

  /// <summary>The handle, unless the background thread has had to let the connection go.</summary>
  Handle Live() {
    if (poller?.Ending != null && !client.IsClosed) {
      throw new DisconnectedException(poller.Ending);
    }
    return client;
  }

  bool Polled(int result) {
    poller?.NotePoll();
    return Check(result) == 1;
  }
}

}
