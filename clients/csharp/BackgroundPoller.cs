// Keeps a connection alive while the program does not poll, as when a game has lost the focus or is
// loading a scene. Its thread only reads and pings. It sends no input, so the server stops the
// player, and it runs none of the program's code.
using System;
using System.Diagnostics;
using System.Threading;

namespace Orrery.Internal {

/// <summary>The client's lock guards all of it, except that anyone may read Ending.</summary>
sealed class BackgroundPoller {
  /// <summary>Far above a slow frame, and far below the server's patience.</summary>
  const int AbsenceMs = 500;
  const int PollEveryMs = 10;

  readonly Handle client;
  readonly ulong maxBacklog;
  /// <summary>A client that nobody disposes still hangs up once it has been collected.</summary>
  readonly WeakReference owner;
  readonly Stopwatch sinceLastPoll = Stopwatch.StartNew();
  bool stopped, snapshotCame, everPolled;
  volatile string ending;

  public BackgroundPoller(Handle client, ulong maxBacklog, Client owner) {
    this.client = client;
    this.maxBacklog = maxBacklog;
    this.owner = new WeakReference(owner);
    new Thread(Run) { IsBackground = true, Name = "Orrery keep-alive" }.Start();
  }

  public Backlog Backlog { get; } = new Backlog();
  /// <summary>Why it let the connection go, or null.</summary>
  public string Ending => ending;

  public void NotePoll() {
    everPolled = true;
    sinceLastPoll.Restart();
  }

  /// <summary>Whether it has received a snapshot since this was last called.</summary>
  public bool TakeSnapshot() {
    bool came = snapshotCame;
    snapshotCame = false;
    return came;
  }

  /// <summary>Once this returns, the thread does not use the client again.</summary>
  public void Stop() {
    lock (client) {
      stopped = true;
      Monitor.Pulse(client);
    }
  }

  void Run() {
    lock (client) {
      try {
        while (!stopped && owner.IsAlive) {
          long untilAbsent = AbsenceMs - sinceLastPoll.ElapsedMilliseconds;
          if (untilAbsent <= 0) {
            Poll();
          }
          Monitor.Wait(client, (int)Math.Max(untilAbsent, PollEveryMs));
        }
      } catch (DisconnectedException) {
        // The native library says so again in the program's next Poll.
      } catch (Exception error) {
        // One that left this thread would end the process.
        ending = "polling in the background failed: " + error.Message;
      }
    }
  }

  void Poll() {
    snapshotCame |= Native.Check(Native.orrery_poll(client, 0)) == 1;
    var listener = (Client)owner.Target;
    Notice notice;
    IntPtr nativeEvent;
    while (Notice.TryTake(client, out notice, out nativeEvent)) {
      // Until its first poll, the program may not have had the chance to subscribe.
      if (everPolled && listener?.Listens(notice.Kind) != true) {
        continue;
      }
      notice.Event = nativeEvent != IntPtr.Zero ? Struct.From(nativeEvent) : null;
      Backlog.Add(notice);
      if (Backlog.Bytes > maxBacklog) {
        ending = $"over {maxBacklog} bytes of events came while the program did not poll: " +
                 "poll sooner, narrow the views, or raise Options.MaxBacklog";
        stopped = true;
        return;
      }
    }
  }
}

}
