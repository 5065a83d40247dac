// Arrays that are kept from frame to frame, and grow only when they must.
namespace Orrery.Internal {

static class Arrays {
  /// <summary>Replaces the array, without its contents, if it is null or too short.</summary>
  public static T[] Reserve<T>(ref T[] array, int length) {
    if (array == null || array.Length < length) {
      array = new T[length + length / 2];
    }
    return array;
  }
}

}
