// Connects a Unity game to a server, and polls in each frame. The player stays while Unity runs no
// frames. The logic is ClientRunner's, which is plain C#.
using System;

using Orrery.Hosting;
using UnityEngine;

namespace Orrery.Unity {

/// <summary>It polls before other scripts' Update, and raises events on the main thread.</summary>
[DefaultExecutionOrder(-100)]
public sealed class OrreryConnection : MonoBehaviour {
  [Tooltip("HOST:PORT")]
  public string address = "127.0.0.1:7777";
  [Tooltip("Empty for the server's first world")]
  public string world = "";
  [Tooltip("Join as a player, and not as a spectator")]
  public bool join = true;
  public bool tls;
  [Tooltip("Ask for datagrams, so that a lost packet holds up no input")]
  public bool udp;
  public bool connectOnStart = true;

  readonly ClientRunner runner = new ClientRunner();

  /// <summary>Connect raises it, so that you can add a token, a join payload or views.</summary>
  public event Action<Options> Configuring;
  /// <summary>It comes before the client's first event, so subscribe to those here.</summary>
  public event Action<Client> Connected;
  /// <summary>It could not connect, or has ended for good. You may Connect again.</summary>
  public event Action<Exception> Disconnected;

  /// <summary>Null before Connected and after Disconnected.</summary>
  public Client Client => runner.Client;
  public bool Connecting => runner.Connecting;

  /// <summary>Leaves any earlier connection, and starts a new one in the background.</summary>
  public void Connect() {
    var options = new Options {
      Name = "orrery-unity", World = world, Join = join ? new Struct() : null, Tls = tls, Udp = udp,
      Interpolation = true
    };
    Configuring?.Invoke(options);
    runner.Start(address, options);
  }

  /// <summary>Ends the player, and hangs up. Destroying this component does so too.</summary>
  public void Leave() => runner.Stop();

  void Awake() {
    runner.Started += client => Connected?.Invoke(client);
    runner.Ended += Report;
  }

  void Start() {
    if (connectOnStart && Client == null && !Connecting) {
      Connect();
    }
  }

  void Update() => runner.Update();

  void OnDestroy() => Leave();

  void Report(Exception why) {
    if (Disconnected != null) {
      Disconnected(why);
    } else {
      Debug.LogWarning("Orrery: " + why.Message, this);
    }
  }
}

}
