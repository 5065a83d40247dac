// Puts a typed struct's fields into the native struct that is about to be sent.
using System;

using Orrery.Internal;

namespace Orrery.Typed {

/// <summary>
/// Fields are numbered as in the struct's Layout. It is valid only during the call of Write.
/// </summary>
public struct FieldWriter {
  readonly IntPtr native;
  readonly Layout layout;

  FieldWriter(IntPtr native, Layout layout) {
    this.native = native;
    this.layout = layout;
  }

  public void Bool(int field, bool value) => Integer(field, Native.Kind.Bool, value ? 1 : 0);

  public void Signed(int field, long value) => Integer(field, Native.Kind.Signed, value);

  /// <summary>Also an entity's id.</summary>
  public void Unsigned(int field, ulong value) =>
      Integer(field, Native.Kind.Unsigned, unchecked((long)value));

  public void Number(int field, double value) =>
      Set(field, new Native.Value { Kind = Native.Kind.Number, Number = value });

  /// <summary>Null leaves the server's default.</summary>
  public void Text(int field, string value) {
    if (value != null) {
      Native.Check(
          Native.orrery_struct_set_text(native, layout.NativeFields[field], Utf8.Argument(value)));
    }
  }

  /// <summary>It is sent by its name, or by its number if it has none.</summary>
  public void Enum(int field, EnumNames names, long value) {
    string name;
    if (names.TryGetName(value, out name)) {
      Text(field, name);
    } else {
      Signed(field, value);
    }
  }

  /// <summary>The caller frees what it returns.</summary>
  internal static IntPtr ToNative<T>(ref T value) where T : struct, IWritable {
    Layout layout = value.Layout;
    IntPtr made;
    Native.Check(Native.orrery_struct_new(layout.NativeName, out made));
    try {
      value.Write(new FieldWriter(made, layout));
      return made;
    } catch {
      Native.orrery_struct_free(made);
      throw;
    }
  }

  void Integer(int field, Native.Kind kind, long value) =>
      Set(field, new Native.Value { Kind = kind, Integer = value });

  void Set(int field, Native.Value value) =>
      Native.Check(Native.orrery_struct_set(native, layout.NativeFields[field], ref value));
}

}
