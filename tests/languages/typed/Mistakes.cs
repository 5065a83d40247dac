// The compiler must refuse each line that is marked, and no other.
using Museum.Net;
using Orrery;

static class Mistakes {
  static void Make(Client client, Kinds kinds, Guest guest) {
    client.PaceInput(new Steer { X = kinds.Points[1].X });
    kinds.Single = kinds.Points[1].W;  // wrong
    client.PaceInput(new Steer { Y = 1 });  // wrong
    guest.Name = 3;  // wrong
    kinds.Mood = KindsMood.Sleepy;  // wrong
    client.Replica.Has<Go>(1);  // wrong
    client.Send(new Steer());  // wrong
    client.PaceInput(new Go());  // wrong
    kinds.Text = guest.Nmae;  // wrong
  }
}
