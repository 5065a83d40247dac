// The driver of the C# client. README.md has the orders.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text;
using Orrery;

static class Driver {
  static readonly CultureInfo Plain = CultureInfo.InvariantCulture;
  static readonly object[] None = new object[0];
  static readonly TextWriter Output =
      new StreamWriter(Console.OpenStandardOutput(), new UTF8Encoding(false));
  static Client client;

  static void Main() {
    var input = new StreamReader(Console.OpenStandardInput(), new UTF8Encoding(false), false);
    string line;
    while ((line = input.ReadLine()) != null) {
      string[] words = line.Split('\t');
      try {
        Say("ok", Obey(words[0], words.Skip(1).ToArray()));
      } catch (DisconnectedException error) {
        Say("ended", error.Message);
      } catch (ArgumentException error) {
        Say("invalid", error.Message);
      }
      Output.Flush();
    }
    client?.Dispose();
  }

  static object[] Obey(string order, string[] words) {
    switch (order) {
      case "connect":
        Connect(words[0], words.Skip(1));
        return None;
      case "poll":
        client.Poll(TimeSpan.FromMilliseconds(20));
        return None;
      case "state":
        return new object[] {
          client.Connected, client.InStep, client.Paused, client.Entity, client.Replica.Tick,
          client.LastCommand, client.DurableCommand, client.ConfirmedInputTick, client.Desyncs,
          client.ResumeToken
        };
      case "get":
        object value =
            client.Replica.Get(ulong.Parse(words[0]), client.Replica.Find(words[1], words[2]));
        return value == null ? None : new[] { value };
      case "view":
        double side = double.Parse(words[1], Plain);
        client.SetViews(new View { X = double.Parse(words[0], Plain), Width = side, Depth = side });
        return None;
      case "send":
        Struct command = StructOf(words.Skip(1));
        ulong sequence = ulong.Parse(words[0]);
        return new object[] { sequence == 0 ? client.Send(command) : client.Send(command, sequence) };
      case "pace":
        return new object[] { client.PaceInput(StructOf(words)) };
      case "unconfirmed":
        return client.UnconfirmedInputs()
            .Select(sent => (object)(sent.Tick + "=" + TextOf(sent.Inputs[0]["x"]))).ToArray();
      case "token":
        client.SetToken(words[0]);
        return None;
      default:
        client.Leave();
        return None;
    }
  }

  static void Connect(string address, IEnumerable<string> words) {
    ILookup<string, string> given = words.Select(Pair).ToLookup(pair => pair[0], pair => pair[1]);
    client = new Client(address, new Options {
      Token = given["token"].FirstOrDefault(), World = given["world"].FirstOrDefault(),
      Service = given["service"].FirstOrDefault(), Resume = given["resume"].FirstOrDefault(),
      CaFile = given["ca"].FirstOrDefault(), ReportChanges = true,
      Join = given["player"].Select(name => new Struct { ["name"] = name }).FirstOrDefault()
    });
    client.Entered += id => Say("entered", id);
    client.Changed += (id, component) => Say("changed", id, component);
    client.Left += id => Say("left", id);
    client.Destroyed += id => Say("destroyed", id);
    client.Answered += answer => Say("answer", answer.Sequence, (int)answer.Outcome, answer.Tick,
                                     answer.Entity, answer.Reason);
    client.Heard += (tick, heard) => Say("event", new object[] { tick, heard.Name }
        .Concat(heard.Select(field => field.Key + "=" + TextOf(field.Value))).ToArray());
  }

  static string[] Pair(string word) => word.Split(new[] { '=' }, 2);

  static Struct StructOf(IEnumerable<string> words) {
    var made = new Struct(words.First());
    foreach (string[] pair in words.Skip(1).Select(Pair)) {
      made[pair[0]] = ValueOf(pair[1][0], pair[1].Substring(2));
    }
    return made;
  }

  static object ValueOf(char kind, string text) {
    switch (kind) {
      case 'b': return text == "1";
      case 'i': return long.Parse(text, Plain);
      case 'u': return ulong.Parse(text, Plain);
      case 'f': return double.Parse(text, Plain);
      default: return text;
    }
  }

  static string TextOf(object value) =>
      value is bool ? ((bool)value ? "1" : "0")
      : value is double ? ((double)value).ToString("G17", Plain)
      : Convert.ToString(value, Plain);

  static void Say(string first, params object[] words) =>
      Output.Write(string.Join("\t", new[] { first }.Concat(words.Select(TextOf))) + "\n");
}
