// A client's whole life, for any game engine: it connects without blocking, polls in each frame,
// keeps the player while no frames run, and says when the connection has ended for good.
using System;
using System.Threading;
using System.Threading.Tasks;

namespace Orrery.Hosting {

/// <summary>Use it from the game's thread. Only Update raises events, also the Client's.</summary>
public sealed class ClientRunner : IDisposable {
  /// <summary>What becomes of a client that was still connecting when it was cancelled.</summary>
  sealed class Cancellation : CancellationTokenSource {
    public volatile Action<Client> Discard;
  }

  Task<Client> connecting;
  Cancellation cancellation;

  /// <summary>It comes before the client's first event, so subscribe to those here.</summary>
  public event Action<Client> Started;
  /// <summary>
  /// The connection could not be made, or has ended for good. Client is null by now, and the
  /// handler may call Start again.
  /// </summary>
  public event Action<Exception> Ended;

  /// <summary>Null before Started and after Ended. It stays through a reconnection.</summary>
  public Client Client { get; private set; }
  public bool Connecting => connecting != null;

  /// <summary>Stops any earlier client, and connects with Options.KeepAlive set.</summary>
  public void Start(string address, Options options = null) {
    Stop();
    Options own = (options ?? new Options()).Copy();
    own.KeepAlive = true;
    Cancellation started = cancellation = new Cancellation();
    connecting = Client.ConnectAsync(address, own, started.Token, late => started.Discard(late));
  }

  /// <summary>Call it once a frame, before the game reads the replica or sends input.</summary>
  public void Update() {
    if (connecting != null && connecting.IsCompleted) {
      FinishConnecting();
    }
    if (Client != null && Client.Disposed) {
      Client = null;
    }
    Client polled = Client;
    try {
      polled?.Poll();
    } catch (DisconnectedException error) {
      // One of the client's handlers may have stopped it already.
      if (Client == polled) {
        Dispose();
        Ended?.Invoke(error);
      }
    }
  }

  /// <summary>Ends the player at once, and hangs up. It does not raise Ended.</summary>
  public void Stop() {
    CancelConnecting(late => late.Abandon());
    Client?.Abandon();
    Client = null;
  }

  /// <summary>Only hangs up, so the player stays for the grace period, and can resume.</summary>
  public void Dispose() {
    CancelConnecting(late => late.Dispose());
    Client?.Dispose();
    Client = null;
  }

  void FinishConnecting() {
    Task<Client> done = connecting;
    connecting = null;
    if (done.IsFaulted) {
      // Reading it also tells the runtime that the exception has been seen.
      Exception error = done.Exception.InnerException;
      Ended?.Invoke(error);
    } else {
      Client = done.Result;
      Started?.Invoke(Client);
    }
  }

  // Once Cancel returns, the task has either been cancelled or had its result before.
  void CancelConnecting(Action<Client> discard) {
    if (connecting == null) {
      return;
    }
    cancellation.Discard = discard;
    cancellation.Cancel();
    try {
      discard(connecting.Result);
    } catch (AggregateException) {
      // It was cancelled in time or had failed, so there is no client to stop.
    }
    connecting = null;
  }
}

}
