// What a client asks of a server.
using System;

using Orrery.Internal;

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
  /// <summary>
  /// While the program does not poll, a thread of the client's own does, so that the player stays.
  /// That thread sends no input and raises no event: the next Poll raises what it has kept.
  /// </summary>
  public bool KeepAlive { get; set; }
  /// <summary>
  /// About the most bytes of events that KeepAlive keeps. Past that it lets the connection go, and
  /// the next Poll raises what was kept and throws a DisconnectedException.
  /// </summary>
  public ulong MaxBacklog { get; set; } = 64 << 20;

  internal Options Copy() => (Options)MemberwiseClone();

  internal Handle ToNative() {
    IntPtr made;
    Native.Check(Native.orrery_options_new(out made));
    var native = new Handle(made, Native.orrery_options_free);
    try {
      CopyTo(native);
      return native;
    } catch {
      native.Dispose();
      throw;
    }
  }

  void CopyTo(Handle native) {
    Native.Notices notices = ReportChanges ? ~(Native.Notices)0 : ~Native.Notices.Changed;
    Native.Check(Native.orrery_options_set_notices(native, notices));
    Native.Check(Native.orrery_options_set_name(native, Utf8.Argument(Name)));
    Native.Check(Native.orrery_options_set_udp(native, Udp ? 1 : 0));
    Native.Check(Native.orrery_options_set_token(native, Utf8.Argument(Token)));
    Native.Check(Native.orrery_options_set_world(native, Utf8.Argument(World)));
    using (var views = new ViewList()) {
      views.Set(Views);
      Native.Check(Native.orrery_options_set_views(native, views.Views, views.Count));
    }
    Native.Check(Native.orrery_options_set_resume(native, Utf8.Argument(Resume)));
    Native.Check(Native.orrery_options_set_service(native, Utf8.Argument(Service)));
    Native.Check(Native.orrery_options_set_interpolation(native, Interpolation ? 1 : 0));
    Native.Check(Native.orrery_options_set_extrapolation(native, ExtrapolationTicks));
    Native.Check(Native.orrery_options_set_predictor(native, Utf8.Argument(Predictor)));
    CopyMatchTo(native);
    if (Tls || CaFile != null) {
      Native.Check(Native.orrery_options_set_tls(native, Utf8.Argument(CaFile)));
    }
    if (RetryFor.HasValue) {
      Native.Check(Native.orrery_options_set_retry_ms(native, Client.Milliseconds(RetryFor.Value)));
    }
    if (MaxMemory.HasValue) {
      Native.Check(Native.orrery_options_set_max_memory(native, (UIntPtr)MaxMemory.Value));
    }
    if (Join != null) {
      IntPtr payload = Join.ToNative();
      int result = Native.orrery_options_set_player(native, payload);
      Native.orrery_struct_free(payload);
      Native.Check(result);
    }
  }
}

}
