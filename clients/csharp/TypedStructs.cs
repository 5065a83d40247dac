// What a game's own C# structs implement to be sent and read without boxing. `orrery-server schema`
// writes such structs, and docs/csharp.md shows one written by hand.
using System;
using System.Collections.Generic;

using Orrery.Internal;

namespace Orrery.Typed {

/// <summary>A struct's name and its fields' names, as the server has them. Make it once.</summary>
public sealed class Layout {
  internal readonly byte[] NativeName;
  internal readonly byte[][] NativeFields;

  /// <summary>Fields are named as in "points[1].x", and numbered from 0 in this order.</summary>
  public Layout(string name, params string[] fields) {
    Name = name;
    Fields = (string[])fields.Clone();
    NativeName = Utf8.Copy(name);
    NativeFields = Array.ConvertAll(fields, Utf8.Copy);
  }

  public string Name { get; }
  public IReadOnlyList<string> Fields { get; }
}

/// <summary>An enum's values with their names, by which they match the server's.</summary>
public sealed class EnumNames {
  readonly Dictionary<string, long> values = new Dictionary<string, long>();
  readonly Dictionary<long, string> names = new Dictionary<long, string>();

  public EnumNames(string[] names, long[] values) {
    if (names.Length != values.Length) {
      throw new ArgumentException("an enum needs as many values as names");
    }
    // Backwards, so that a value with several names is sent by its first.
    for (int index = names.Length - 1; index >= 0; --index) {
      this.values[names[index]] = values[index];
      this.names[values[index]] = names[index];
    }
  }

  internal bool TryGetValue(string name, out long value) => values.TryGetValue(name, out value);
  internal bool TryGetName(long value, out string name) => names.TryGetValue(value, out name);
}

public interface IStruct {
  /// <summary>The same object each time, also for a default value.</summary>
  Layout Layout { get; }
}

public interface IWritable : IStruct {
  /// <summary>A field that it does not write has the server's default.</summary>
  void Write(FieldWriter to);
}

public interface IReadable : IStruct {
  /// <summary>It is called on a default value.</summary>
  void Read(FieldReader from);
}

public interface IJoin : IWritable {}

public interface IInput : IWritable {}

/// <summary>A player's command or a service's.</summary>
public interface ICommand : IWritable {}

/// <summary>A component, a tag, or one element of a buffer.</summary>
public interface IComponent : IReadable {}

public interface IEvent : IReadable {}

}
