// Sends this page's changes to the server, one at a time, and keeps what it takes to undo each. An
// undo is an edit like any other: it puts an old value back, and does not turn back time.
import { type Fields, getPath, type Scalar, type Value } from '@orrery/client';

import type { Api, ApiError, ComponentInfo } from './api';
import { labelOf } from './labels';
import { editsFor, MAX_SAVED_ELEMENTS, obstacleIn, type SavedComponent } from './saved_components';
import type { Viewer } from './viewer';

const MAX_UNDO_STEPS = 100;

interface Step {
  /** What was done, to follow the word "Undo". */
  label: string;
  undo: () => Promise<unknown>;
}

/** A change that has no undo, and so waits for the user to confirm it. */
export interface Question {
  verb: string;
  what: string;
  why: string;
  act: () => Promise<boolean>;
}

export const lengthOf = (entity: Fields, name: string): number =>
  Number((entity.lengths as Fields | undefined)?.[name] ?? (entity[name] as Value[]).length);

export const isEnabled = (entity: Fields, name: string): boolean =>
  !((entity.disabled ?? []) as string[]).includes(name);

export class Editor {
  /** It grows with each answer, so that the panels know to look again. */
  revision = 0;
  /** How many changes have no answer yet. */
  pending = 0;
  question?: Question;
  private steps: Step[] = [];
  private epoch?: bigint;
  /** An entity that undo brings back has a new id. */
  private readonly successors = new Map<bigint, bigint>();
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly api: Api,
    private readonly viewer: Viewer,
  ) {}

  /** What `undo` would take back. */
  get undoable(): string | undefined {
    return this.history().at(-1)?.label;
  }

  // Each of these gives false if the change has failed, and then the page says why.

  /** For what has no undo, such as a pause or a kick. */
  send(method: string, path: string, body?: object): Promise<boolean> {
    return this.run(async () => void (await this.api.request(method, path, body)));
  }

  switchSystem(name: string, enabled: boolean): Promise<boolean> {
    const set = (on: boolean): Promise<unknown> =>
      this.api.request('PATCH', `systems/${encodeURIComponent(name)}`, { enabled: on });
    return this.run(async () => {
      await set(enabled);
      return { label: `switching ${name}`, undo: () => set(!enabled) };
    });
  }

  /** With an index, the field is in that element of a buffer. */
  setField(
    id: bigint,
    name: string,
    path: string,
    value: Scalar,
    index?: number,
  ): Promise<boolean> {
    const set = (to: Value): Promise<unknown> =>
      this.patch(id, {
        [name]: index === undefined ? { [path]: to } : { [index]: { [path]: to } },
      });
    return this.run(async () => {
      const entity = await this.read(id, index);
      // An edit of a component that has just gone would add it again.
      const holder =
        index === undefined ? entity[name] : (entity[name] as Value[] | undefined)?.[0];
      const old = getPath(holder, path);
      if (old === undefined) throw new Error(`${labelOf(id)} no longer has that ${name}`);
      await set(value);
      return { label: `setting ${name}.${path} of ${labelOf(id)}`, undo: () => set(old) };
    });
  }

  switchComponent(id: bigint, name: string, on: boolean): Promise<boolean> {
    const set = (to: boolean): Promise<unknown> => this.patch(id, { enabled: { [name]: to } });
    return this.run(async () => {
      await set(on);
      return { label: `switching ${name} of ${labelOf(id)}`, undo: () => set(!on) };
    });
  }

  addComponent(id: bigint, name: string, value: Value): Promise<boolean> {
    return this.run(async () => {
      if (Object.hasOwn(await this.read(id), name))
        throw new Error(`${labelOf(id)} has a ${name} by now`);
      await this.patch(id, { [name]: value });
      const undo = (): Promise<unknown> => this.patch(id, { [name]: null });
      return { label: `adding ${name} to ${labelOf(id)}`, undo };
    });
  }

  appendElement(id: bigint, name: string, element: Fields): Promise<boolean> {
    return this.run(async () => {
      const entity = await this.read(id);
      const index = Object.hasOwn(entity, name) ? lengthOf(entity, name) : 0;
      await this.patch(id, { [name]: { [index]: element } });
      const undo = (): Promise<unknown> => this.patch(id, { [name]: { [index]: null } });
      return { label: `appending to ${name} of ${labelOf(id)}`, undo };
    });
  }

  /** Removes the component, or with an index one element of a buffer. It may ask first. */
  remove(id: bigint, info: ComponentInfo, index?: number): Promise<boolean> {
    const { name } = info;
    const what = `${name}${index === undefined ? '' : `[${index}]`} of ${labelOf(id)}`;
    const remove = (): Promise<unknown> =>
      this.patch(id, { [name]: index === undefined ? null : { [index]: null } });
    return this.run(async () => {
      const saved = await this.save(id, await this.read(id), info);
      const why = obstacleIn(saved);
      if (why) return void this.ask('Remove', what, why, remove);
      await remove();
      return { label: `removing ${what}`, undo: () => this.restore(id, saved) };
    });
  }

  create(components: Fields): Promise<boolean> {
    return this.make('entities', components);
  }

  duplicate(id: bigint): Promise<boolean> {
    return this.make(`entities/${id}/copy`);
  }

  /** Takes the world's components. It may ask first. */
  destroy(id: bigint, components: ComponentInfo[]): Promise<boolean> {
    return this.run(async () => {
      const entity = await this.read(id);
      const held = components.filter(({ name }) => Object.hasOwn(entity, name));
      const saved: SavedComponent[] = [];
      for (const info of held.filter(({ traits }) => !traits.includes('maintained')))
        saved.push(await this.save(id, entity, info));
      const why = whyIrreplaceable(entity, held) ?? saved.map(obstacleIn).find(Boolean);
      if (why) return void this.ask('Destroy', labelOf(id), why, () => this.delete(id));
      await this.delete(id);
      return { label: `destroying ${labelOf(id)}`, undo: () => this.revive(id, saved) };
    });
  }

  dismissQuestion(): void {
    this.question = undefined;
    this.viewer.onChange();
  }

  undo(): Promise<boolean> {
    return this.run(async () => {
      const step = this.history().pop();
      if (!step) return void this.viewer.notify('There is nothing to undo.', 'info');
      try {
        await step.undo();
      } catch (error) {
        // A refusal would come again, and bar the way to the steps before.
        const { status, message } = error as ApiError;
        if (![400, 404, 413].includes(status)) this.steps.push(step);
        throw new Error(`Could not undo ${step.label}: ${message}`);
      }
      return void this.viewer.notify(`Undid ${step.label}.`, 'info');
    });
  }

  /** After a restart, an id may be another entity's. */
  private history(): Step[] {
    const epoch = this.viewer.welcome?.epoch;
    if (epoch !== this.epoch) {
      [this.epoch, this.steps] = [epoch, []];
      this.successors.clear();
    }
    return this.steps;
  }

  private run(change: () => Promise<Step | undefined>): Promise<boolean> {
    this.pending++;
    this.viewer.onChange();
    const done = this.queue.then(async () => {
      try {
        const step = await change();
        if (step) this.steps = [...this.history(), step].slice(-MAX_UNDO_STEPS);
        return true;
      } catch (error) {
        const { status, message, outage } = error as ApiError;
        const unknown = 'The server did not answer, so the change may not have been made.';
        if (!outage) this.viewer.notify(status === 0 ? unknown : message);
        return false;
      } finally {
        this.pending--;
        this.revision++;
        this.viewer.onChange();
      }
    });
    this.queue = done;
    return done;
  }

  private ask(verb: string, what: string, why: string, change: () => Promise<unknown>): void {
    this.question = { verb, what, why, act: () => this.run(async () => void (await change())) };
  }

  private current(id: bigint): bigint {
    const successor = this.successors.get(id);
    return successor === undefined ? id : this.current(successor);
  }

  private read(id: bigint, from = 0): Promise<Fields> {
    return this.api.get(`entities/${id}${from ? `?from=${from}` : ''}`);
  }

  private patch(id: bigint, changes: object): Promise<unknown> {
    return this.api.request('PATCH', `entities/${this.current(id)}`, changes);
  }

  private async delete(id: bigint): Promise<void> {
    await this.api.request('DELETE', `entities/${this.current(id)}`);
    if (this.viewer.selected === this.current(id)) this.viewer.deselect();
  }

  private make(path: string, body?: object): Promise<boolean> {
    return this.run(async () => {
      const id = BigInt((await this.api.request<{ id: string }>('POST', path, body)).id);
      this.viewer.select(id);
      return { label: `creating ${labelOf(id)}`, undo: () => this.delete(id) };
    });
  }

  private async save(id: bigint, entity: Fields, info: ComponentInfo): Promise<SavedComponent> {
    const { name } = info;
    if (!Object.hasOwn(entity, name)) throw new Error(`${labelOf(id)} no longer has ${name}`);
    const value = entity[name];
    const length = Array.isArray(value) ? lengthOf(entity, name) : 0;
    while (Array.isArray(value) && value.length < length && length <= MAX_SAVED_ELEMENTS) {
      const path = `entities/${id}?from=${value.length}&limit=500`;
      const more = (await this.api.get<Fields>(path))[name] as Value[] | undefined;
      if (!more?.length) break;
      value.push(...more);
    }
    return { info, value, length, enabled: isEnabled(entity, name) };
  }

  private async restore(id: bigint, saved: SavedComponent): Promise<void> {
    for (const changes of editsFor([saved])) await this.patch(id, changes);
  }

  private async revive(id: bigint, saved: SavedComponent[]): Promise<void> {
    const [first, ...rest] = editsFor(saved);
    const made = BigInt((await this.api.request<{ id: string }>('POST', 'entities', first)).id);
    this.successors.set(this.current(id), made);
    this.viewer.select(made);
    for (const changes of rest) await this.patch(made, changes);
  }
}

/** Why a new entity with the same components would not make up for this one, if it would not. */
function whyIrreplaceable(entity: Fields, held: ComponentInfo[]): string | undefined {
  const fills = (name: string): boolean =>
    Object.hasOwn(entity, name) && lengthOf(entity, name) > 0;
  if (fills('Linked')) return 'The entities that are linked to it go with it.';
  if (fills('Child')) return 'It has children.';
  const kept = held.find(
    ({ name, traits }) =>
      name !== 'Child' && (traits.includes('maintained') || traits.includes('cleanup')),
  );
  return kept && `Its ${kept.name} cannot be made again.`;
}
