// The client's copy of what it can see of the world.
using System;
using System.Collections.Generic;

using Orrery.Internal;
using Orrery.Typed;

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
  readonly Dictionary<Layout, ComponentSource> sources = new Dictionary<Layout, ComponentSource>();
  List<string> components;

  internal Replica(Handle client) {
    this.client = client;
    components = ComponentNames();
  }

  /// <summary>That of the last snapshot.</summary>
  public ulong Tick => client.Ask(own => Native.orrery_tick(own));

  /// <summary>It grows if the server comes back with new ones.</summary>
  public IReadOnlyList<string> Components {
    get {
      lock (client) {
        if (!client.IsClosed &&
            Native.orrery_component_name(client, components.Count) != IntPtr.Zero) {
          components = ComponentNames();
        }
        return components;
      }
    }
  }

  /// <summary>Names are as in "points[1].x".</summary>
  public IReadOnlyList<string> FieldsOf(string component) {
    int number = Position(component);
    return Names(index => Native.orrery_field_name(client, number, index));
  }

  public Field Find(string component, string field) {
    lock (client) {
      int number = Position(component);
      int index = Native.Check(Native.orrery_find_field(client, number, Utf8.Argument(field)));
      return new Field { Component = number, Index = index };
    }
  }

  /// <summary>The ids of all entities, or of those that have a component, in a new array.</summary>
  public ulong[] Entities(string component = null) {
    lock (client) {
      int number = Position(component);
      var ids = new ulong[Native.Check(Native.orrery_entities(client, number, null, UIntPtr.Zero))];
      Native.Check(Native.orrery_entities(client, number, ids, Native.Size(ids)));
      return ids;
    }
  }

  /// <summary>The same in your array, which it enlarges if it must. Returns how many.</summary>
  public int Entities(ref ulong[] ids, string component = null) =>
      List(ref ids, Position(component));

  public int Entities<T>(ref ulong[] ids) where T : struct, IComponent =>
      List(ref ids, SourceOf<T>().Component);

  /// <summary>Whether the entity is there, and has the component, even switched off.</summary>
  public bool Has(ulong entity, string component = null) =>
      Presence(entity, Position(component)) != Native.Presence.Absent;

  public bool Has<T>(ulong entity) where T : struct, IComponent =>
      Presence(entity, SourceOf<T>().Component) != Native.Presence.Absent;

  public bool Enabled(ulong entity, string component) =>
      Presence(entity, Position(component)) == Native.Presence.On;

  public bool Enabled<T>(ulong entity) where T : struct, IComponent =>
      Presence(entity, SourceOf<T>().Component) == Native.Presence.On;

  /// <summary>A buffer's length. For another component, 1 if the entity has it.</summary>
  public int Elements(ulong entity, string component) => Elements(entity, Position(component));

  public int Elements<T>(ulong entity) where T : struct, IComponent =>
      Elements(entity, SourceOf<T>().Component);

  /// <summary>False if the entity lacks the component, or its buffer that element.</summary>
  public bool TryGet<T>(ulong entity, out T component, int element = 0)
      where T : struct, IComponent {
    lock (client) {
      ComponentSource source = SourceOf<T>();
      bool found = element >= 0 && element < Elements(entity, source.Component);
      component = found ? FieldReader.Read<T>(source.At(entity, element)) : default(T);
      return found;
    }
  }

  /// <summary>Null if it is absent. It makes no garbage.</summary>
  public double? Number(ulong entity, Field field, int element = 0) =>
      Read(entity, field, element)?.Number;

  /// <summary>The same, but it looks up the names each time.</summary>
  public double? Number(ulong entity, string component, string field, int element = 0) =>
      Number(entity, Find(component, field), element);

  /// <summary>An entity's id, or an unsigned number with all 64 bits. Otherwise null.</summary>
  public ulong? Id(ulong entity, Field field, int element = 0) {
    Native.Value? value = Read(entity, field, element);
    return value?.Kind == Native.Kind.Unsigned ? unchecked((ulong)value.Value.Integer)
                                               : (ulong?)null;
  }

  /// <summary>Text, or an enum's name. Otherwise null.</summary>
  public string Text(ulong entity, Field field, int element = 0) {
    Native.Value? value = Read(entity, field, element);
    return value?.Kind == Native.Kind.Text ? Utf8.Read(value.Value.Text) : null;
  }

  /// <summary>Null if it is absent, and otherwise boxed as in a <see cref="Struct"/>.</summary>
  public object Get(ulong entity, Field field, int element = 0) =>
      Read(entity, field, element)?.Boxed();

  // A value's text belongs to the calling thread, so it outlasts the lock.
  Native.Value? Read(ulong entity, Field field, int element) {
    lock (client) {
      Native.Value got;
      int found = Native.orrery_get(client, entity, field.Component, field.Index, element, out got);
      return Native.Check(found) == 1 ? got : (Native.Value?)null;
    }
  }

  int List(ref ulong[] ids, int component) {
    lock (client) {
      Arrays.Reserve(ref ids, 0);
      int count = Native.Check(Native.orrery_entities(client, component, ids, Native.Size(ids)));
      if (count > ids.Length) {
        Arrays.Reserve(ref ids, count);
        Native.Check(Native.orrery_entities(client, component, ids, Native.Size(ids)));
      }
      return count;
    }
  }

  Native.Presence Presence(ulong entity, int component) {
    lock (client) {
      return (Native.Presence)Native.Check(Native.orrery_has(client, entity, component));
    }
  }

  int Elements(ulong entity, int component) {
    lock (client) {
      return Native.Check(Native.orrery_elements(client, entity, component));
    }
  }

  int Position(string component) {
    if (component == null) {
      return Native.Any;
    }
    lock (client) {
      return Native.Check(Native.orrery_find_component(client, Utf8.Argument(component)));
    }
  }

  ComponentSource SourceOf<T>() where T : struct, IComponent {
    Layout layout = default(T).Layout;
    ComponentSource source;
    if (!sources.TryGetValue(layout, out source)) {
      sources[layout] = source = new ComponentSource(client, layout);
    }
    return source;
  }

  List<string> ComponentNames() => Names(index => Native.orrery_component_name(client, index));

  // A string takes several fields of one name.
  List<string> Names(Func<int, IntPtr> nameAt) {
    var names = new List<string>();
    lock (client) {
      string name;
      for (int index = 0; (name = Utf8.Read(nameAt(index))) != null; ++index) {
        if (names.Count == 0 || names[names.Count - 1] != name) {
          names.Add(name);
        }
      }
    }
    return names;
  }
}

}
