// Views as the native library takes them. A client reuses its one list, because a game with a free
// camera sets its views in many frames.
using System;
using System.Runtime.InteropServices;

namespace Orrery.Internal {

sealed class ViewList : IDisposable {
  Native.View[] views;
  int count;

  public Native.View[] Views => views;
  public UIntPtr Count => (UIntPtr)count;

  public void Set(View[] wanted) {
    Arrays.Reserve(ref views, wanted.Length);
    foreach (View view in wanted) {
      views[count++] = new Native.View {
        X = view.X, Z = view.Z, Width = view.Width, Depth = view.Depth, Follow = view.Follow,
        Tier = view.Tier
      };
      Join(view.Components, ref views[count - 1].Components);
    }
  }

  /// <summary>Frees the components' names, and leaves the list empty.</summary>
  public void Dispose() {
    while (count > 0) {
      Marshal.FreeHGlobal(views[--count].Components);
    }
  }

  // It sets `joined` before it encodes, so that Dispose frees the memory if a name is refused.
  static void Join(string[] names, ref IntPtr joined) {
    const int MostBytesPerCharacter = 3;
    int room = 1;
    foreach (string name in names) {
      room = checked(room + MostBytesPerCharacter * (name ?? "").Length + 1);
    }
    joined = Marshal.AllocHGlobal(room);
    int used = 0;
    foreach (string name in names) {
      byte[] bytes = Utf8.Argument(name ?? "");
      for (int index = 0; bytes[index] != 0; ++index) {
        Marshal.WriteByte(joined, used++, bytes[index]);
      }
      Marshal.WriteByte(joined, used++, (byte)' ');
    }
    Marshal.WriteByte(joined, used, 0);
  }
}

}
