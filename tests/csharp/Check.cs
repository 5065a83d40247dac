// Runs one test, as in `client_tests.exe GarbageTests.AFrameMakesNone HOST:PORT`, and has what the
// tests share. csharp_test.py starts the servers, and does what a test asks of it.
using System;
using System.Diagnostics;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;

using Orrery;

static class Check {
  public static readonly TimeSpan Patience = TimeSpan.FromMinutes(1);

  static void Main(string[] arguments) {
    string[] name = arguments[0].Split('.');
    Type.GetType(name[0], true).GetMethod(name[1])
        .Invoke(null, arguments.Skip(1).ToArray<object>());
    Console.WriteLine("passed");
  }

  /// <summary>Such as "POST pause", for the admin API. It returns the answer's id, or 0.</summary>
  public static ulong Ask(string request) {
    Console.WriteLine(request.Replace('\'', '"'));
    return ulong.Parse(Console.ReadLine());
  }

  /// <summary>Runs a frame, and then another, until the condition holds.</summary>
  public static void Until(Action frame, Func<bool> condition, [CallerLineNumber] int line = 0) {
    for (Stopwatch waited = Stopwatch.StartNew(); !condition(); Thread.Sleep(10)) {
      True(waited.Elapsed < Patience, line);
      frame();
    }
  }

  public static void Until(Client client, Func<bool> condition, [CallerLineNumber] int line = 0) =>
      Until(() => client.Poll(), condition, line);

  public static void True(bool holds, [CallerLineNumber] int line = 0) => Equal(holds, true, line);

  public static void Equal<T>(T actual, T expected, [CallerLineNumber] int line = 0) {
    if (!Equals(actual, expected)) {
      throw new Exception($"line {line}: expected {expected}, but got {actual}");
    }
  }

  public static void Throws<T>(string part, Action action) where T : Exception {
    try {
      action();
    } catch (T error) when (error.Message.Contains(part)) {
      return;
    }
    throw new Exception($"expected {typeof(T).Name} with '{part}'");
  }

  public static Options Player(string name) =>
      new Options { Join = new Badge { Name = name }.ToStruct() };

  /// <summary>The managed bytes that this thread allocates in the action.</summary>
  public static long BytesOf(Action action) {
    long before = GC.GetAllocatedBytesForCurrentThread();
    action();
    return GC.GetAllocatedBytesForCurrentThread() - before;
  }
}
