// Commands and inputs. Sending a Struct that is kept from frame to frame makes no garbage.
using System;
using System.Collections.Generic;

using Orrery.Internal;

namespace Orrery {

public sealed partial class Client {
  /// <summary>It is applied once, whatever happens to the connection.</summary>
  public ulong Send(Struct command) => SendAndFree(command.ToNative(), null, null);

  /// <summary>The same with a number of your own, above LastCommand. It returns that.</summary>
  public ulong Send(Struct command, ulong sequence) =>
      SendAndFree(command.ToNative(), null, sequence);

  /// <summary>For the coming tick. Send at least ten a second, or the server lets go.</summary>
  public void SendInput(params Struct[] inputs) {
    using (inputList) {
      SendInput(inputList.Add(inputs));
    }
  }

  /// <summary>The same for one input, with no array to make.</summary>
  public void SendInput(Struct input) {
    using (inputList) {
      SendInput(inputList.Add(input));
    }
  }

  /// <summary>
  /// Call it once a frame, in place of SendInput. It sends these for each tick that has become due,
  /// so that the server has one input for every tick at any frame rate, and returns for how many.
  /// </summary>
  public int PaceInput(params Struct[] inputs) {
    using (inputList) {
      return PaceInput(inputList.Add(inputs), null);
    }
  }

  /// <summary>The same for one input, with no array to make.</summary>
  public int PaceInput(Struct input) {
    using (inputList) {
      return PaceInput(inputList.Add(input), null);
    }
  }

  /// <summary>For a program that draws another tick than the last RenderTick.</summary>
  public int PaceInput(double seen, params Struct[] inputs) {
    using (inputList) {
      return PaceInput(inputList.Add(inputs), seen);
    }
  }

  /// <summary>The same for one input, with no array to make.</summary>
  public int PaceInput(double seen, Struct input) {
    using (inputList) {
      return PaceInput(inputList.Add(input), seen);
    }
  }

  /// <summary>
  /// What the replica's copy of the player does not include yet, oldest first. Apply it again to
  /// predict by hand. It makes a new list each time.
  /// </summary>
  public List<SentInput> UnconfirmedInputs() {
    lock (client) {
      int count = Native.Check(Native.orrery_unconfirmed_inputs(client, null, UIntPtr.Zero));
      var ticks = new ulong[count];
      Native.Check(Native.orrery_unconfirmed_inputs(client, ticks, Native.Size(ticks)));
      var sent = new List<SentInput>(count);
      var inputs = new List<Struct>();
      for (int index = 0; index < count; ++index) {
        inputs.Clear();
        IntPtr input;
        while ((input = Native.orrery_unconfirmed_input(client, index, inputs.Count)) !=
               IntPtr.Zero) {
          inputs.Add(Struct.From(input));
        }
        sent.Add(new SentInput { Tick = ticks[index], Inputs = inputs.ToArray() });
      }
      return sent;
    }
  }

  internal InputList Inputs() => inputList;

  internal void SendInput(InputList inputs) {
    lock (client) {
      Native.Check(Native.orrery_send_input(client, inputs.Structs, inputs.Count));
    }
  }

  internal int PaceInput(InputList inputs, double? seen) {
    lock (client) {
      seenTick[0] = seen ?? 0;
      return Native.Check(Native.orrery_pace_input(
          client, inputs.Structs, inputs.Count, seen.HasValue ? seenTick : null));
    }
  }

  internal ulong SendAndFree(IntPtr command, byte[] data, ulong? sequence) {
    try {
      if (data != null) {
        Native.Check(Native.orrery_struct_set_data(command, data, Native.Size(data)));
      }
      lock (client) {
        ulong number = sequence ?? 0;
        Check(sequence.HasValue ? Native.orrery_send_numbered(Live(), command, number)
                                : Native.orrery_send(Live(), command, out number));
        return number;
      }
    } finally {
      Native.orrery_struct_free(command);
    }
  }
}

}
