// Owns something of the native library's, and frees it once.
using System;
using System.Runtime.InteropServices;

using Orrery.Internal;

namespace Orrery {

/// <summary>
/// A client's handle is also its lock, because a BackgroundPoller may use it too. Hold the lock for
/// each native call, and for as long as a pointer that the call gave is in use.
/// </summary>
sealed class Handle : SafeHandle {
  readonly Action<IntPtr> free;

  public Handle(IntPtr pointer, Action<IntPtr> free) : base(IntPtr.Zero, true) {
    SetHandle(pointer);
    this.free = free;
  }

  public override bool IsInvalid => handle == IntPtr.Zero;

  // Pass these a lambda that captures nothing. The compiler makes such a delegate only once, where
  // a method's name would make a new one at each call.

  public T Ask<T>(Func<Handle, T> call) {
    lock (this) {
      return call(this);
    }
  }

  public bool Is(Func<Handle, int> call) => Native.Check(Ask(call)) == 1;

  public string Text(Func<Handle, IntPtr> call) {
    lock (this) {
      return Utf8.Read(call(this));
    }
  }

  protected override bool ReleaseHandle() {
    free(handle);
    return true;
  }
}

}
