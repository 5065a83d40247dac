// An entity as a client sees it. It is the same object for as long as the client has the entity.
import type { ComponentState } from './change_report.js';
import type { EntityTable } from './entity_table.js';
import { type Component, MAIN_PART } from './schema.js';
import type { Stream } from './stream.js';
import { ON } from './table.js';
import { type Fields, setOwn, toFields } from './values.js';

export interface Place {
  stream: Stream;
  slot: number;
}

export const EVERYTHING = ~0;

export class Entity {
  /** The client has it. It is false once it has left or been destroyed. */
  present = false;
  destroyed = false;
  /** @internal The streams that have it. Between snapshots, the newest come first. */
  places: Place[] = [];

  /** @internal */
  constructor(
    readonly id: bigint,
    /** A small number that no other present entity has, for indexing arrays of your own. */
    readonly handle: number,
    private readonly schema: Component[],
    private readonly entityTable: EntityTable<Entity>,
  ) {}

  /**
   * What may have changed in the last snapshot that listed it: the bit `1 << component.index` for
   * each component. Components 32 apart share a bit.
   */
  get changes(): number {
    return this.present ? this.entityTable.changes[this.handle] : EVERYTHING;
  }

  has(component: Component | string | undefined): boolean {
    return this.locate(this.resolve(component)) !== undefined;
  }

  /** False also if it lacks the component. */
  enabled(component: Component | string): boolean {
    const schema = this.resolve(component);
    const place = this.locate(schema);
    return !!schema && place?.stream.tables[schema.index]?.presence[place.slot] === ON;
  }

  /** The component's fields, or a buffer's elements. */
  get(component: Component | string): Fields | Fields[] | undefined {
    const schema = this.resolve(component);
    const place = this.locate(schema);
    const words = schema && place?.stream.tables[schema.index]?.row(place.slot);
    if (!words) return undefined;
    if (!schema.buffer) return toFields(schema.fields, words);
    const width = schema.fields.length;
    const length = width === 0 ? 0 : words.length / width;
    return Array.from({ length }, (_, at) => toFields(schema.fields, words, at * width));
  }

  /** The quick way: writes a number for each field, and allocates nothing. */
  read(component: Component | undefined, numbers: Float64Array): boolean {
    if (!component) return false;
    if (this.present && component.part === MAIN_PART)
      return this.entityTable.read(this.handle, component, numbers);
    const place = this.placeIn(component.part);
    return !!place?.stream.tables[component.index]?.read(place.slot, numbers);
  }

  /** Its line of a dump. */
  toObject(): Fields {
    const line: Fields = { id: String(this.id) };
    const held = this.schema.filter((component) => this.has(component));
    for (const component of held) setOwn(line, component.name, this.get(component) ?? null);
    const disabled = held.filter((component) => !this.enabled(component));
    if (disabled.length > 0) line.disabled = disabled.map((component) => component.name);
    return line;
  }

  /** @internal It does not change with the entity. */
  stateOf(component: Component): ComponentState {
    const place = this.locate(component);
    const words = place?.stream.tables[component.index]?.row(place.slot);
    return words && { on: this.enabled(component), halves: words.halves.slice() };
  }

  /** @internal Lets the newest record of each part speak. */
  settle(): void {
    if (this.places.length > 1) {
      this.places.sort(({ stream: a }, { stream: b }) => b.tick - a.tick || b.until - a.until);
    }
    const place = this.placeIn(MAIN_PART);
    this.present = !this.destroyed && place !== undefined;
    const { entityTable, handle } = this;
    entityTable.changes[handle] = EVERYTHING;
    entityTable.steady[handle] = this.present && this.places.length === 1;
    entityTable.streams[handle] = place?.stream;
    entityTable.slots[handle] = place?.slot ?? 0;
  }

  private resolve(component: Component | string | undefined): Component | undefined {
    return typeof component === 'string'
      ? this.schema.find(({ name }) => name === component)
      : component;
  }

  private placeIn(part: number): Place | undefined {
    const { places } = this;
    for (let at = 0; at < places.length; at++)
      if (places[at].stream.part === part) return places[at];
    return undefined;
  }

  private locate(component: Component | undefined): Place | undefined {
    const place = component && this.placeIn(component.part);
    return component && place?.stream.tables[component.index]?.has(place.slot) ? place : undefined;
  }
}
