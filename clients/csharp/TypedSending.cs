// Sends typed structs. These are extension methods so that a call with a Struct never resolves to
// one of them: compilers before C# 7.3 choose an overload before they check its constraints.
using System;

using Orrery.Internal;
using Orrery.Typed;

namespace Orrery {

public static class TypedSendingExtensions {
  /// <summary>It is applied once. `data` is for a command whose handler takes bytes.</summary>
  public static ulong Send<T>(this Client client, T command, byte[] data = null)
      where T : struct, ICommand =>
      client.SendAndFree(FieldWriter.ToNative(ref command), data, null);

  /// <summary>With a sequence number above LastCommand.</summary>
  public static ulong Send<T>(this Client client, T command, ulong sequence, byte[] data = null)
      where T : struct, ICommand =>
      client.SendAndFree(FieldWriter.ToNative(ref command), data, sequence);

  public static void SendInput<T>(this Client client, T input) where T : struct, IInput {
    using (InputList inputs = client.Inputs()) {
      client.SendInput(inputs.Add(input));
    }
  }

  public static void SendInput<T, U>(this Client client, T first, U second)
      where T : struct, IInput where U : struct, IInput {
    using (InputList inputs = client.Inputs()) {
      client.SendInput(inputs.Add(first).Add(second));
    }
  }

  public static void SendInput<T, U, V>(this Client client, T first, U second, V third)
      where T : struct, IInput where U : struct, IInput where V : struct, IInput {
    using (InputList inputs = client.Inputs()) {
      client.SendInput(inputs.Add(first).Add(second).Add(third));
    }
  }

  /// <summary>`seen` is the tick that is on the screen, by default the last RenderTick.</summary>
  public static int PaceInput<T>(this Client client, T input, double? seen = null)
      where T : struct, IInput {
    using (InputList inputs = client.Inputs()) {
      return client.PaceInput(inputs.Add(input), seen);
    }
  }

  /// <summary>For a game with two inputs, which must be paced together.</summary>
  public static int PaceInputs<T, U>(this Client client, T first, U second, double? seen = null)
      where T : struct, IInput where U : struct, IInput {
    using (InputList inputs = client.Inputs()) {
      return client.PaceInput(inputs.Add(first).Add(second), seen);
    }
  }

  public static int PaceInputs<T, U, V>(
      this Client client, T first, U second, V third, double? seen = null)
      where T : struct, IInput where U : struct, IInput where V : struct, IInput {
    using (InputList inputs = client.Inputs()) {
      return client.PaceInput(inputs.Add(first).Add(second).Add(third), seen);
    }
  }

  /// <summary>As in <c>Join = new Badge { Name = "Ann" }.ToStruct()</c>. It allocates.</summary>
  public static Struct ToStruct<T>(this T value) where T : struct, IWritable {
    IntPtr native = FieldWriter.ToNative(ref value);
    try {
      return Struct.From(native);
    } finally {
      Native.orrery_struct_free(native);
    }
  }
}

}
