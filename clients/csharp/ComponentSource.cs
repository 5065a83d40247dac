// Reads one typed component from one client's replica. It remembers the numbers of the names that
// it has found, which never change. It keeps looking for the others, because a reload or a move to
// another world may bring them.
using System;

using Orrery.Typed;

namespace Orrery.Internal {

sealed class ComponentSource : IFieldSource {
  readonly Handle client;
  readonly Layout layout;
  readonly int[] fields;
  int component = Native.None;
  ulong entity;
  int element;

  public ComponentSource(Handle client, Layout layout) {
    this.client = client;
    this.layout = layout;
    fields = Array.ConvertAll(layout.NativeFields, name => Native.None);
  }

  public int Component {
    get {
      if (component == Native.None) {
        lock (client) {
          component = Native.Check(Native.orrery_find_component(client, layout.NativeName));
        }
      }
      return component;
    }
  }

  /// <summary>Hold the client's lock from here until the last TryRead.</summary>
  public ComponentSource At(ulong entity, int element) {
    this.entity = entity;
    this.element = element;
    return this;
  }

  public bool TryRead(int field, out Native.Value value) {
    if (fields[field] == Native.None) {
      fields[field] =
          Native.Check(Native.orrery_find_field(client, component, layout.NativeFields[field]));
    }
    int found = Native.orrery_get(client, entity, component, fields[field], element, out value);
    return Native.Check(found) == 1;
  }
}

}
