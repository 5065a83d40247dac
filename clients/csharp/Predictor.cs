// The player's own entities, ahead of the server. A client has these if its Options name a predictor.
using System;
using System.Runtime.InteropServices;

using Orrery.Internal;
using Orrery.Typed;

namespace Orrery {

[StructLayout(LayoutKind.Sequential)]
public struct PredictedEntity {
  /// <summary>It stays the same, also when a spawn becomes the server's entity.</summary>
  public ulong Key;
  /// <summary>The server's id, or 0 until it has one. Do not draw the replica's copy.</summary>
  public ulong Entity;
  public float X, Y, Z;
  public float RotationX, RotationY, RotationZ, RotationW;
  /// <summary>As the server last told of it.</summary>
  public float ConfirmedX, ConfirmedY, ConfirmedZ;
  public float ConfirmedRotationX, ConfirmedRotationY, ConfirmedRotationZ, ConfirmedRotationW;
  readonly int visible;

  /// <summary>False for one that is gone, or not yet there, though the replica may show it.</summary>
  public bool Visible => visible != 0;
}

public sealed class Predictor {
  sealed class Source : IFieldSource {
    public Handle Client;
    public Layout Layout;
    public ulong Key;

    public bool TryRead(int field, out Native.Value value) {
      value = new Native.Value { Kind = Native.Kind.Number };
      return Native.Check(Native.orrery_predicted_number(
          Client, Key, Layout.NativeName, Layout.NativeFields[field], out value.Number)) == 1;
    }
  }

  readonly Handle client;
  readonly Source source;

  internal Predictor(Handle client) {
    this.client = client;
    source = new Source { Client = client };
  }

  /// <summary>The newest tick that is predicted, or 0 while nothing is.</summary>
  public ulong Tick => Status().Tick;
  public ulong ConfirmedTick => Status().ConfirmedTick;
  /// <summary>The server's states that were compared with a prediction.</summary>
  public ulong Checked => Status().Checked;
  /// <summary>Those of them that differed.</summary>
  public ulong Corrected => Status().Corrected;
  /// <summary>Why it has stopped predicting. It is empty while all is well.</summary>
  public string Problem {
    get {
      lock (client) {
        return Utf8.Read(Status().Problem);
      }
    }
  }

  /// <summary>
  /// What to draw, with corrections smoothed. Call it once a frame, after sending input. It grows
  /// the array if need be, and returns how many of it are in use.
  /// </summary>
  public int Frame(ref PredictedEntity[] entities) {
    entities = entities ?? new PredictedEntity[0];
    lock (client) {
      while (true) {
        int count = Native.Check(Native.orrery_predicted(client, entities, Native.Size(entities)));
        if (count <= entities.Length) {
          return count;
        }
        entities = new PredictedEntity[2 * count];
      }
    }
  }

  /// <summary>Of a predicted component, at the newest tick. An id does as a key too.</summary>
  public double? Number(ulong key, string component, string field) {
    lock (client) {
      double got;
      int found = Native.orrery_predicted_number(
          client, key, Utf8.Argument(component), Utf8.SecondArgument(field), out got);
      return Native.Check(found) == 1 ? got : (double?)null;
    }
  }

  public bool Has(ulong key, string component) => Number(key, component, "").HasValue;

  /// <summary>A predicted component's numbers, at the newest tick. Text reads as absent.</summary>
  public bool TryGet<T>(ulong key, out T component) where T : struct, IComponent {
    lock (client) {
      source.Layout = default(T).Layout;
      source.Key = key;
      bool found = Has(key, source.Layout.Name);
      component = found ? FieldReader.Read<T>(source) : default(T);
      return found;
    }
  }

  Native.Prediction Status() {
    lock (client) {
      Native.Prediction got;
      Native.Check(Native.orrery_prediction(client, out got));
      return got;
    }
  }
}

}
