// A command, an input, a join payload or an event, by its names.
using System;
using System.Collections.Generic;

using Orrery.Internal;

namespace Orrery {

/// <summary>
/// As in <c>new Struct("Steer") { ["x"] = 1 }</c>. A field that is left out has its default. One
/// that is read is a bool, a long, a ulong (also an entity's id), a double, or a string (also an
/// enum's name).
/// </summary>
public sealed class Struct : Dictionary<string, object> {
  public Struct(string name = "") {
    Name = name;
  }

  public string Name { get; }

  /// <summary>Bytes for a command whose handler takes them.</summary>
  public byte[] Data { get; set; } = new byte[0];

  internal static Struct From(IntPtr native) {
    var result = new Struct(Utf8.Read(Native.orrery_struct_name(native)));
    string field;
    for (int i = 0; (field = Utf8.Read(Native.orrery_struct_field(native, i))) != null; ++i) {
      Native.Value value;
      Native.Check(Native.orrery_struct_get(native, Utf8.Argument(field), out value));
      result[field] = value.Boxed();
    }
    return result;
  }

  /// <summary>The caller frees what it returns.</summary>
  internal IntPtr ToNative() {
    IntPtr made;
    Native.Check(Native.orrery_struct_new(Utf8.Argument(Name), out made));
    try {
      foreach (KeyValuePair<string, object> field in this) {
        Set(made, field.Key, field.Value);
      }
      Native.Check(Native.orrery_struct_set_data(made, Data, Native.Size(Data)));
      return made;
    } catch {
      Native.orrery_struct_free(made);
      throw;
    }
  }

  static void Set(IntPtr native, string field, object value) {
    var text = value as string;
    if (text == null) {
      Native.Value number = NumberOf(field, value);
      Native.Check(Native.orrery_struct_set(native, Utf8.Argument(field), ref number));
    } else if (text.IndexOf('\0') < 0) {
      Native.Check(
          Native.orrery_struct_set_text(native, Utf8.Argument(field), Utf8.SecondArgument(text)));
    } else {
      throw new ArgumentException($"{field} cannot hold a zero character");
    }
  }

  static Native.Value NumberOf(string field, object value) {
    TypeCode type = Convert.GetTypeCode(value);
    if (type < TypeCode.Boolean || type > TypeCode.Decimal) {
      throw new ArgumentException($"{field} must be a number, a bool or a string");
    }
    if (type >= TypeCode.Single) {
      return new Native.Value { Kind = Native.Kind.Number, Number = Convert.ToDouble(value) };
    }
    if (type == TypeCode.UInt64) {
      long bits = unchecked((long)Convert.ToUInt64(value));
      return new Native.Value { Kind = Native.Kind.Unsigned, Integer = bits };
    }
    return new Native.Value { Kind = Native.Kind.Signed, Integer = Convert.ToInt64(value) };
  }
}

}
