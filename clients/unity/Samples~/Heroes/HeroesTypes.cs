// The structs of the heroes scene that the sample uses. `orrery-server schema` writes such structs
// for a whole game.
using Orrery.Typed;

namespace Orrery.Samples.Heroes {

public struct Steer : IInput {
  static readonly Layout Names = new Layout("Steer", "x", "z");

  public float X, Z;

  public Layout Layout => Names;

  public void Write(FieldWriter to) {
    to.Number(0, X);
    to.Number(1, Z);
  }
}

public struct Took : IEvent {
  static readonly Layout Names = new Layout("Took", "points");

  public uint Points;

  public Layout Layout => Names;

  public void Read(FieldReader from) => Points = (uint)from.Unsigned(0);
}

}
