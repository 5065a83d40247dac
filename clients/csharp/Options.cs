// What a client asks of a server.
using System;

namespace Orrery {

/// <summary>A rectangle on the ground, in metres. By default it is the whole world.</summary>
public sealed class View {
  public double X { get; set; }
  public double Z { get; set; }
  public double Width { get; set; } = double.PositiveInfinity;
  public double Depth { get; set; } = double.PositiveInfinity;
  /// <summary>An entity that the centre keeps to, or 0.</summary>
  public ulong Follow { get; set; }
  /// <summary>0 to 3: changes come at every snapshot, or at every 2nd, 4th or 8th.</summary>
  public int Tier { get; set; }
  /// <summary>None means all.</summary>
  public string[] Components { get; set; } = new string[0];

  internal static Native.View[] ToNative(View[] views) {
    return Array.ConvertAll(views, view => new Native.View {
      X = view.X, Z = view.Z, Width = view.Width, Depth = view.Depth, Follow = view.Follow,
      Components = string.Join(" ", view.Components), Tier = view.Tier
    });
  }
}

/// <summary>With no Join, Resume or Service, the client is a spectator.</summary>
public sealed partial class Options {
  /// <summary>For the server's log.</summary>
  public string Name { get; set; } = "orrery-csharp";
  /// <summary>Uses TLS, and checks the server's certificate and name.</summary>
  public bool Tls { get; set; }
  /// <summary>A PEM file of the only authorities to trust. It implies <see cref="Tls"/>.</summary>
  public string CaFile { get; set; }
  /// <summary>Asks for a datagram lane. Without TLS, its key travels in the clear.</summary>
  public bool Udp { get; set; }
  public string Token { get; set; }
  /// <summary>By default the server's first.</summary>
  public string World { get; set; }
  public View[] Views { get; set; } = { new View() };
  /// <summary>Joins as a player, with these fields of the join payload.</summary>
  public Struct Join { get; set; }
  /// <summary>Takes back a player, by its last <see cref="Client.ResumeToken"/>.</summary>
  public string Resume { get; set; }
  public string Service { get; set; }
  /// <summary>
  /// How long to try to connect again: by default the grace period, but not at all as a spectator.
  /// </summary>
  public TimeSpan? RetryFor { get; set; }
  /// <summary>About the most bytes that a server can make the client allocate.</summary>
  public ulong? MaxMemory { get; set; }
  /// <summary>Keeps the history that <see cref="Client.Poses"/> needs.</summary>
  public bool Interpolation { get; set; }
  /// <summary>For how long past the last snapshot a pose keeps moving, at most 1000.</summary>
  public double ExtrapolationTicks { get; set; }
  /// <summary>Raises <see cref="Client.Changed"/>, which costs time for all that moves.</summary>
  public bool ReportChanges { get; set; }
  /// <summary>The file of a library that orrery_add_predictor has made.</summary>
  public string Predictor { get; set; }

  internal void CopyTo(Handle native) {
    Native.Notices notices = ReportChanges ? ~(Native.Notices)0 : ~Native.Notices.Changed;
    Native.Check(Native.orrery_options_set_notices(native, notices));
    Native.Check(Native.orrery_options_set_name(native, Name));
    Native.Check(Native.orrery_options_set_udp(native, Udp ? 1 : 0));
    Native.Check(Native.orrery_options_set_token(native, Token));
    Native.Check(Native.orrery_options_set_world(native, World));
    Native.Check(Native.orrery_options_set_views(native, View.ToNative(Views), Native.Size(Views)));
    Native.Check(Native.orrery_options_set_resume(native, Resume));
    Native.Check(Native.orrery_options_set_service(native, Service));
    Native.Check(Native.orrery_options_set_interpolation(native, Interpolation ? 1 : 0));
    Native.Check(Native.orrery_options_set_extrapolation(native, ExtrapolationTicks));
    Native.Check(Native.orrery_options_set_predictor(native, Predictor));
    CopyMatchTo(native);
    if (Tls || CaFile != null) {
      Native.Check(Native.orrery_options_set_tls(native, CaFile));
    }
    if (RetryFor.HasValue) {
      Native.Check(Native.orrery_options_set_retry_ms(native, Client.Milliseconds(RetryFor.Value)));
    }
    if (MaxMemory.HasValue) {
      Native.Check(Native.orrery_options_set_max_memory(native, (UIntPtr)MaxMemory.Value));
    }
    if (Join != null) {
      using (Handle payload = Join.ToNative()) {
        Native.Check(Native.orrery_options_set_player(native, payload));
      }
    }
  }
}

}
