// Gives a typed struct its fields from the replica, the predictor or an event.
using Orrery.Internal;

namespace Orrery.Typed {

/// <summary>Whatever is being read. Each is reused, so that reading makes no garbage.</summary>
interface IFieldSource {
  bool TryRead(int field, out Native.Value value);
}

/// <summary>
/// Fields are numbered as in the struct's Layout. A field that the server lacks, or has as another
/// kind, gives `absent`. It is valid only during the call of Read.
/// </summary>
public struct FieldReader {
  readonly IFieldSource source;

  FieldReader(IFieldSource source) {
    this.source = source;
  }

  public bool Bool(int field, bool absent = false) {
    Native.Value value;
    return TryNumber(field, out value) ? value.Number != 0 : absent;
  }

  public long Signed(int field, long absent = 0) {
    Native.Value value;
    if (!TryNumber(field, out value)) {
      return absent;
    }
    return value.Kind == Native.Kind.Number ? unchecked((long)value.Number) : value.Integer;
  }

  /// <summary>Also an entity's id.</summary>
  public ulong Unsigned(int field, ulong absent = 0) {
    Native.Value value;
    if (!TryNumber(field, out value)) {
      return absent;
    }
    return unchecked(value.Kind == Native.Kind.Number ? (ulong)value.Number : (ulong)value.Integer);
  }

  public double Number(int field, double absent = 0) {
    Native.Value value;
    return TryNumber(field, out value) ? value.Number : absent;
  }

  public string Text(int field, string absent = "") {
    Native.Value value;
    return source.TryRead(field, out value) && value.Kind == Native.Kind.Text
               ? Utf8.Read(value.Text) : absent;
  }

  /// <summary>It matches by name. A name that `names` lacks gives `absent`.</summary>
  public long Enum(int field, EnumNames names, long absent = 0) {
    string name = Text(field, null);
    if (name == null) {
      return Signed(field, absent);
    }
    long known;
    return names.TryGetValue(name, out known) ? known : absent;
  }

  internal static T Read<T>(IFieldSource source) where T : struct, IReadable {
    T value = default(T);
    value.Read(new FieldReader(source));
    return value;
  }

  bool TryNumber(int field, out Native.Value value) =>
      source.TryRead(field, out value) && value.Kind != Native.Kind.Text;
}

}
