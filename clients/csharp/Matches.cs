// Queues and matches: the options that ask for one, and how a client tells where it has got to.
using System;
using System.Runtime.InteropServices;

using Orrery.Internal;

namespace Orrery {

/// <summary>The match has ended, and nothing went wrong.</summary>
public sealed class MatchFinishedException : DisconnectedException {
  public MatchFinishedException(string message, string reason) : base(message) {
    Reason = reason;
  }

  /// <summary>As the game gave it.</summary>
  public string Reason { get; }
}

public sealed partial class Options {
  /// <summary>
  /// Asks for a match, as a player. The client's constructor then returns as soon as it is waiting:
  /// poll until it is Connected. With a World, it asks for a seat in that match.
  /// </summary>
  public string Queue { get; set; }
  /// <summary>Those who give one key are placed together, once PartySize are waiting.</summary>
  public string Party { get; set; }
  public ushort PartySize { get; set; }
  /// <summary>Starts a match that others can join only with its <see cref="Client.Code"/>.</summary>
  public bool IsPrivate { get; set; }
  /// <summary>That of someone else's private match.</summary>
  public string Code { get; set; }
  /// <summary>For a seat that a backend has reserved in World.</summary>
  public string Ticket { get; set; }

  void CopyMatchTo(Handle native) {
    Native.Check(Native.orrery_options_set_queue(native, Utf8.Argument(Queue)));
    Native.Check(Native.orrery_options_set_party(native, Utf8.Argument(Party), PartySize));
    Native.Check(Native.orrery_options_set_private(native, IsPrivate ? 1 : 0));
    Native.Check(Native.orrery_options_set_code(native, Utf8.Argument(Code)));
    Native.Check(Native.orrery_options_set_ticket(native, Utf8.Argument(Ticket)));
  }
}

public sealed partial class Client {
  /// <summary>How many are waiting for the same match, and how many it takes to start one.</summary>
  [StructLayout(LayoutKind.Sequential)]
  public struct QueueState {
    public uint Waiting, Needed;
  }

  /// <summary>Null unless it is in a queue.</summary>
  public QueueState? Waiting {
    get {
      QueueState got;
      lock (client) {
        return Native.Check(Native.orrery_waiting(client, out got)) == 1 ? got : (QueueState?)null;
      }
    }
  }

  /// <summary>With this, others can join its private match.</summary>
  public string Code => client.Text(own => Native.orrery_code(own));
  /// <summary>The one that it is in or on its way to. Empty for a server's first.</summary>
  public string World => client.Text(own => Native.orrery_world(own));
  /// <summary>How often it has gone from one world to another, each time as a new Entity.</summary>
  public ulong Moves => client.Ask(own => Native.orrery_moves(own));
  /// <summary>Why its match ended, or null if it has not.</summary>
  public string Finished => client.Text(own => Native.orrery_finished(own));

  int Check(int result) {
    if (result == Native.Disconnected && Finished != null) {
      throw new MatchFinishedException(Utf8.Read(Native.orrery_error()), Finished);
    }
    return Native.Check(result);
  }
}

static partial class Native {
  public const int Disconnected = -2;

  [DllImport(Library)]
  public static extern int orrery_options_set_queue(Handle options, byte[] name);
  [DllImport(Library)]
  public static extern int orrery_options_set_party(Handle options, byte[] key, ushort size);
  [DllImport(Library)] public static extern int orrery_options_set_private(Handle options, int on);
  [DllImport(Library)]
  public static extern int orrery_options_set_code(Handle options, byte[] code);
  [DllImport(Library)]
  public static extern int orrery_options_set_ticket(Handle options, byte[] ticket);
  [DllImport(Library)]
  public static extern int orrery_waiting(Handle client, out Client.QueueState got);
  [DllImport(Library)] public static extern IntPtr orrery_code(Handle client);
  [DllImport(Library)] public static extern IntPtr orrery_world(Handle client);
  [DllImport(Library)] public static extern ulong orrery_moves(Handle client);
  [DllImport(Library)] public static extern IntPtr orrery_finished(Handle client);
}

}
