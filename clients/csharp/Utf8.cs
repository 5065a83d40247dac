// Text on its way to and from the native library. It is always UTF-8, whatever the system's code
// page is, and text that crosses again and again makes no garbage.
using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Orrery.Internal {

static class Utf8 {
  /// <summary>Text of more characters than this is not worth remembering.</summary>
  const int LongestRemembered = 256;
  /// <summary>A power of two. The table of strings is emptied when it is half full.</summary>
  const int Slots = 1 << 14;

  static readonly Encoding Strict = new UTF8Encoding(false, true);
  static readonly Encoding Replacing = new UTF8Encoding(false, false);

  [ThreadStatic] static byte[] firstArgument, secondArgument, incoming;
  [ThreadStatic] static char[] characters;
  [ThreadStatic] static string[] remembered;
  [ThreadStatic] static int rememberedCount;

  /// <summary>With a zero at its end. It is valid until this thread's next call.</summary>
  public static byte[] Argument(string text) => Encode(text, ref firstArgument);

  /// <summary>For a native function that takes two texts.</summary>
  public static byte[] SecondArgument(string text) => Encode(text, ref secondArgument);

  /// <summary>An array of its own, with a zero at its end.</summary>
  public static byte[] Copy(string text) {
    byte[] bytes = null;
    return Encode(text ?? "", ref bytes);
  }

  /// <summary>Null for a null pointer. Bytes that are not UTF-8 are replaced.</summary>
  public static string Read(IntPtr text) {
    if (text == IntPtr.Zero) {
      return null;
    }
    int length = 0;
    while (Marshal.ReadByte(text, length) != 0) {
      ++length;
    }
    if (length == 0) {
      return "";
    }
    Marshal.Copy(text, Arrays.Reserve(ref incoming, length), 0, length);
    int count = Replacing.GetChars(incoming, 0, length, Arrays.Reserve(ref characters, length), 0);
    return count <= LongestRemembered ? Remember(characters, count)
                                      : new string(characters, 0, count);
  }

  static byte[] Encode(string text, ref byte[] room) {
    if (text == null) {
      return null;
    }
    if (text.IndexOf('\0') >= 0) {
      throw new ArgumentException("text cannot hold a zero character");
    }
    try {
      Arrays.Reserve(ref room, Strict.GetByteCount(text) + 1);
    } catch (EncoderFallbackException) {
      throw new ArgumentException("text cannot hold half of a surrogate pair");
    }
    room[Strict.GetBytes(text, 0, text.Length, room, 0)] = 0;
    return room;
  }

  // A server's players choose some of this text, so a search gives up after a few slots.
  static string Remember(char[] text, int count) {
    const int MostProbes = 32;
    remembered = remembered ?? new string[Slots];
    uint hash = 2166136261;
    for (int index = 0; index < count; ++index) {
      hash = unchecked((hash ^ text[index]) * 16777619);
    }
    int slot = (int)((hash ^ (hash >> 16)) & (Slots - 1));
    for (int probes = 0; probes < MostProbes && remembered[slot] != null; ++probes) {
      if (Same(remembered[slot], text, count)) {
        return remembered[slot];
      }
      slot = (slot + 1) & (Slots - 1);
    }
    var made = new string(text, 0, count);
    remembered[slot] = made;
    if (++rememberedCount > Slots / 2) {
      Array.Clear(remembered, 0, Slots);
      rememberedCount = 0;
    }
    return made;
  }

  static bool Same(string known, char[] text, int count) {
    if (known.Length != count) {
      return false;
    }
    for (int index = 0; index < count; ++index) {
      if (known[index] != text[index]) {
        return false;
      }
    }
    return true;
  }
}

}
