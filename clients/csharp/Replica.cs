// The client's copy of what it can see of the world.
using System;
using System.Collections.Generic;

namespace Orrery {

/// <summary>A field of one client's schema. Find it once, and read it for many entities.</summary>
public struct Field {
  internal int Component;
  internal int Index;
}

/// <summary>
/// It changes only while the client polls. A name that the server lacks is simply absent, so the
/// client may be older or newer than the server.
/// </summary>
public sealed class Replica {
  readonly Handle client;
  List<string> components;

  internal Replica(Handle client) {
    this.client = client;
    components = ComponentNames();
  }

  /// <summary>That of the last snapshot.</summary>
  public ulong Tick => Native.orrery_tick(client);

  /// <summary>It grows if the server comes back with new ones.</summary>
  public IReadOnlyList<string> Components {
    get {
      if (!client.IsClosed &&
          Native.orrery_component_name(client, components.Count) != IntPtr.Zero) {
        components = ComponentNames();
      }
      return components;
    }
  }

  /// <summary>Names are as in "points[1].x".</summary>
  public IReadOnlyList<string> FieldsOf(string component) {
    int number = Position(component);
    return Names(index => Native.orrery_field_name(client, number, index));
  }

  public Field Find(string component, string field) {
    int number = Position(component);
    int index = Native.Check(Native.orrery_find_field(client, number, field));
    return new Field { Component = number, Index = index };
  }

  /// <summary>The ids of all entities, or of those that have a component.</summary>
  public ulong[] Entities(string component = null) {
    int number = Position(component);
    var ids = new ulong[Native.Check(Native.orrery_entities(client, number, null, UIntPtr.Zero))];
    Native.Check(Native.orrery_entities(client, number, ids, Native.Size(ids)));
    return ids;
  }

  /// <summary>Whether the entity is there, and has the component, even switched off.</summary>
  public bool Has(ulong entity, string component = null) =>
      Presence(entity, component) != Native.Presence.Absent;

  public bool Enabled(ulong entity, string component) =>
      Presence(entity, component) == Native.Presence.On;

  /// <summary>A buffer's length. For another component, 1 if the entity has it.</summary>
  public int Elements(ulong entity, string component) =>
      Native.Check(Native.orrery_elements(client, entity, Position(component)));

  /// <summary>Null if it is absent. It makes no garbage.</summary>
  public double? Number(ulong entity, Field field, int element = 0) =>
      Read(entity, field, element)?.Number;

  /// <summary>Null if it is absent, and otherwise as in a <see cref="Struct"/>.</summary>
  public object Get(ulong entity, Field field, int element = 0) =>
      Read(entity, field, element)?.Boxed();

  Native.Value? Read(ulong entity, Field field, int element) {
    Native.Value value;
    int found = Native.orrery_get(client, entity, field.Component, field.Index, element, out value);
    return Native.Check(found) == 1 ? value : (Native.Value?)null;
  }

  Native.Presence Presence(ulong entity, string component) =>
      (Native.Presence)Native.Check(Native.orrery_has(client, entity, Position(component)));

  int Position(string component) =>
      component == null ? Native.Any
                        : Native.Check(Native.orrery_find_component(client, component));

  List<string> ComponentNames() => Names(index => Native.orrery_component_name(client, index));

  // A string takes several fields of one name.
  static List<string> Names(Func<int, IntPtr> nameAt) {
    var names = new List<string>();
    string name;
    for (int index = 0; (name = Native.String(nameAt(index))) != null; ++index) {
      if (names.Count == 0 || names[names.Count - 1] != name) {
        names.Add(name);
      }
    }
    return names;
  }
}

}
