// Converts between Orrery's right-handed coordinates and Unity's left-handed ones. In both, Y is up
// and an entity faces along +Z, so only X changes its sign.
using UnityEngine;

namespace Orrery.Unity {

public static class OrrerySpace {
  /// <summary>A position, a direction or a velocity.</summary>
  public static Vector3 ToUnity(double x, double y, double z) =>
      new Vector3(-(float)x, (float)y, (float)z);

  /// <summary>A rotation, as Orrery's quaternion.</summary>
  public static Quaternion ToUnity(double x, double y, double z, double w) =>
      new Quaternion((float)x, -(float)y, -(float)z, (float)w);

  /// <summary>The numbers to put into an input or a command.</summary>
  public static Vector3 ToOrrery(Vector3 vector) => ToUnity(vector.x, vector.y, vector.z);

  public static Quaternion ToOrrery(Quaternion turn) => ToUnity(turn.x, turn.y, turn.z, turn.w);

  /// <summary>From Orrery's radians about Y to Unity's degrees, as in eulerAngles.y.</summary>
  public static float YawToUnity(double radians) => -(float)radians * Mathf.Rad2Deg;

  public static float YawToOrrery(float degrees) => -degrees / Mathf.Rad2Deg;
}

}
