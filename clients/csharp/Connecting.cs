// Connecting without blocking the caller.
using System;
using System.Threading;
using System.Threading.Tasks;

using Orrery.Internal;

namespace Orrery {

public sealed partial class Client {
  /// <summary>
  /// As the constructor, but it waits on a thread of its own. It reads the options before it
  /// returns. Cancelling ends the task at once. If the server admits the player after that, the
  /// thread leaves and hangs up.
  /// </summary>
  public static Task<Client> ConnectAsync(
      string address, Options options = null,
      CancellationToken cancellation = default(CancellationToken)) =>
      ConnectAsync(address, options, cancellation, late => late.Abandon());

  /// <summary>`discard` gets a client that was made after the task had been cancelled.</summary>
  internal static Task<Client> ConnectAsync(
      string address, Options options, CancellationToken cancellation, Action<Client> discard) {
    // What follows an await must run neither on the connecting thread nor inside Cancel.
    var result = new TaskCompletionSource<Client>(
        TaskCreationOptions.RunContinuationsAsynchronously);
    if (cancellation.IsCancellationRequested) {
      result.TrySetCanceled(cancellation);
      return result.Task;
    }
    Options copy = (options ?? new Options()).Copy();
    Handle native;
    try {
      native = copy.ToNative();
    } catch (Exception error) {
      result.SetException(error);
      return result.Task;
    }
    CancellationTokenRegistration registration =
        cancellation.Register(() => result.TrySetCanceled(cancellation));
    new Thread(() => {
      try {
        var made = new Client(Connect(address, native), copy);
        if (!result.TrySetResult(made)) {
          discard(made);
        }
      } catch (Exception error) {
        result.TrySetException(error);
      } finally {
        registration.Dispose();
      }
    }) { IsBackground = true, Name = "Orrery connect" }.Start();
    return result.Task;
  }

  internal bool Disposed => client.IsClosed;

  /// <summary>Ends the player if there is one, and hangs up.</summary>
  internal void Abandon() {
    if (Disposed) {
      return;
    }
    // Its result does not matter. A spectator or a service has no player to end, and a server that
    // does not answer ends the player after the grace period.
    client.Ask(own => Native.orrery_leave_within(own, 1000));
    Dispose();
  }

  /// <summary>It frees the options.</summary>
  static Handle Connect(string address, Handle options) {
    using (options) {
      IntPtr made;
      Native.Check(Native.orrery_connect(Utf8.Argument(address), options, out made));
      return new Handle(made, Native.orrery_close);
    }
  }
}

}
