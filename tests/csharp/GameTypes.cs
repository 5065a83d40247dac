// Typed structs, written by hand, for the tests' game, the zoo and the yard.
using Orrery.Typed;

struct Position : IComponent {
  static readonly Layout Names = new Layout("Position", "x");
  public double X;
  public Layout Layout => Names;
  public void Read(FieldReader from) => X = from.Number(0);
}

// tests/server/players/game.hpp

struct Badge : IJoin, IComponent {
  static readonly Layout Names = new Layout("Badge", "name", "team", "age");
  public string Name;
  public ulong Team;
  /// <summary>The server has no such field.</summary>
  public long Age;
  public Layout Layout => Names;

  public void Write(FieldWriter to) {
    to.Text(0, Name);
    to.Unsigned(1, Team);
  }

  public void Read(FieldReader from) {
    Name = from.Text(0);
    Team = from.Unsigned(1);
    Age = from.Signed(2, -7);
  }
}

struct Push : IInput {
  static readonly Layout Names = new Layout("Push", "x");
  public float X;
  Layout IStruct.Layout => Names;
  void IWritable.Write(FieldWriter to) => to.Number(0, X);
}

struct Add : ICommand {
  static readonly Layout Names = new Layout("Add", "amount");
  public long Amount;
  public Layout Layout => Names;
  public void Write(FieldWriter to) => to.Signed(0, Amount);
}

/// <summary>These are not the server's numbers, so only their names can match.</summary>
enum To { All = 40, Self }

struct Shout : ICommand {
  static readonly Layout Names = new Layout("Shout", "to", "about", "times");
  static readonly EnumNames Tos = new EnumNames(new[] { "all", "self" }, new long[] { 40, 41 });
  public To To;
  public ulong About, Times;
  public Layout Layout => Names;

  public void Write(FieldWriter to) {
    to.Enum(0, Tos, (long)To);
    to.Unsigned(1, About);
    to.Unsigned(2, Times);
  }
}

struct Report : ICommand {
  static readonly Layout Names = new Layout("Report", "key");
  public Layout Layout => Names;
  public void Write(FieldWriter to) => to.Text(0, "bus");
}

struct Heard : IEvent {
  static readonly Layout Names = new Layout("Heard", "about", "number");
  public ulong About, Number;
  public Layout Layout => Names;

  public void Read(FieldReader from) {
    About = from.Unsigned(0);
    Number = from.Unsigned(1);
  }
}

struct Gone : IEvent {
  static readonly Layout Names = new Layout("Gone", "name");
  public string Name;
  public Layout Layout => Names;
  public void Read(FieldReader from) => Name = from.Text(0);
}

// tests/golden/zoo.cpp

/// <summary>It lacks "hungry", and has other numbers than the server.</summary>
enum Mood { Unknown, Wild, Calm }

struct Animal : IComponent {
  static readonly Layout Names = new Layout("Animal", "name", "mood", "tame");
  public static readonly EnumNames Moods =
      new EnumNames(new[] { "wild", "calm" }, new long[] { 1, 2 });
  public string Name;
  public Mood Mood;
  public bool Tame;
  public Layout Layout => Names;

  public void Read(FieldReader from) {
    Name = from.Text(0);
    Mood = (Mood)from.Enum(1, Moods);
    Tame = from.Bool(2);
  }
}

struct Numbers : IComponent {
  static readonly Layout Names = new Layout("Numbers", "large", "huge", "twice");
  public long Large;
  public ulong Huge;
  public double Twice;
  public Layout Layout => Names;

  public void Read(FieldReader from) {
    Large = from.Signed(0);
    Huge = from.Unsigned(1);
    Twice = from.Number(2);
  }
}

struct Pen : IComponent {
  static readonly Layout Names = new Layout("Pen", "corners[1].x");
  public double FarX;
  public Layout Layout => Names;
  public void Read(FieldReader from) => FarX = from.Number(0);
}

struct Striped : IComponent {
  static readonly Layout Names = new Layout("Striped");
  public Layout Layout => Names;
  public void Read(FieldReader from) {}
}

struct Meal : IComponent {
  static readonly Layout Names = new Layout("Meal", "food");
  public string Food;
  public Layout Layout => Names;
  public void Read(FieldReader from) => Food = from.Text(0);
}

struct Roar : IEvent {
  static readonly Layout Names = new Layout("Roar", "mood", "word");
  public Mood Mood;
  public string Word;
  public Layout Layout => Names;

  public void Read(FieldReader from) {
    Mood = (Mood)from.Enum(0, Animal.Moods);
    Word = from.Text(1);
  }
}

// tests/prediction/yard.hpp

struct Stick : IInput {
  static readonly Layout Names = new Layout("Stick", "x", "fire");
  public float X;
  public bool Fire;
  public Layout Layout => Names;

  public void Write(FieldWriter to) {
    to.Number(0, X);
    to.Bool(1, Fire);
  }
}

struct Burst : IEvent {
  static readonly Layout Names = new Layout("Burst");
  public Layout Layout => Names;
  public void Read(FieldReader from) {}
}
