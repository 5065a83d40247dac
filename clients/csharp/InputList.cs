// The native structs of one tick's inputs. A client reuses its one list in every frame.
using System;

using Orrery.Typed;

namespace Orrery.Internal {

sealed class InputList : IDisposable {
  IntPtr[] structs = new IntPtr[4];
  int count;

  public IntPtr[] Structs => structs;
  public UIntPtr Count => (UIntPtr)count;

  public InputList Add(Struct input) => Own(input.ToNative());

  public InputList Add(Struct[] inputs) {
    foreach (Struct input in inputs) {
      Add(input);
    }
    return this;
  }

  public InputList Add<T>(T input) where T : struct, IInput => Own(FieldWriter.ToNative(ref input));

  /// <summary>Frees the structs, and leaves the list empty for the next frame.</summary>
  public void Dispose() {
    while (count > 0) {
      Native.orrery_struct_free(structs[--count]);
    }
  }

  InputList Own(IntPtr native) {
    if (count == structs.Length) {
      Array.Resize(ref structs, 2 * count);
    }
    structs[count++] = native;
    return this;
  }
}

}
