// Turns the keyboard into a player's input. It works with any world whose input has an x and a z.
import type { Fields, Struct, Welcome } from '@orrery/client';

import type { Rig } from './scene/rig';

const DIRECTIONS: Record<string, [number, number] | undefined> = {
  KeyW: [0, 1],
  ArrowUp: [0, 1],
  KeyS: [0, -1],
  ArrowDown: [0, -1],
  KeyA: [-1, 0],
  ArrowLeft: [-1, 0],
  KeyD: [1, 0],
  ArrowRight: [1, 0],
};

/** The first struct of that use with the fields x and z. */
export function groundStruct(welcome: Welcome | undefined, use: Struct['use']): Struct | undefined {
  const has = (struct: Struct, name: string): boolean =>
    struct.fields.some((field) => field.name === name);
  return welcome?.structs.find(
    (struct) => struct.use === use && has(struct, 'x') && has(struct, 'z'),
  );
}

export function isTyping({ target }: KeyboardEvent): boolean {
  return target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
}

/** Sends input until the function that it returns is called. */
export function steer(
  welcome: Welcome,
  rig: Rig,
  send: (inputs: Record<string, Fields>) => void,
): () => void {
  const struct = groundStruct(welcome, 'input');
  const held = new Set<string>();
  const listening = new AbortController();
  const { signal } = listening;
  addEventListener(
    'keydown',
    (event) => {
      if (DIRECTIONS[event.code] && !isTyping(event) && !event.ctrlKey && !event.metaKey)
        held.add(event.code);
    },
    { signal },
  );
  addEventListener('keyup', (event) => held.delete(event.code), { signal });
  addEventListener('blur', () => held.clear(), { signal });

  const timer = setInterval(() => {
    const [x, y] = [0, 1].map((axis) =>
      [...held].reduce((sum, key) => sum + (DIRECTIONS[key]?.[axis] ?? 0), 0),
    );
    const length = Math.hypot(x, y) || 1;
    if (struct) send({ [struct.name]: rig.toGround(x / length, y / length) });
  }, 1000 / welcome.tickRate);
  return () => {
    listening.abort();
    clearInterval(timer);
  };
}
