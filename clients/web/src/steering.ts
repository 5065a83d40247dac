// Turns the keyboard and the touch stick into a player's input. It works with any world whose input
// has an x and a z.
import type { Struct, Welcome } from '@orrery/client';

import { DIRECTIONS, isForControl } from './keyboard';
import type { Held } from './messages';
import type { Stage } from './scene/stage';

/** The first struct of that use with the fields x and z. */
export function groundStruct(welcome: Welcome | undefined, use: Struct['use']): Struct | undefined {
  const has = (struct: Struct, name: string): boolean =>
    struct.fields.some((field) => field.name === name);
  return welcome?.structs.find(
    (struct) => struct.use === use && has(struct, 'x') && has(struct, 'z'),
  );
}

/** Says about once a tick what the player holds, until it is stopped. */
export class Steering {
  /** On the screen, with y up, and no longer than 1. */
  stick = [0, 0];
  private readonly held = new Set<string>();
  private readonly listening = new AbortController();
  private readonly timer: ReturnType<typeof setInterval>;

  constructor(input: Struct, tickRate: number, stage: Stage, send: (held: Held) => void) {
    const { signal } = this.listening;
    addEventListener('keydown', (event) => this.press(event), { signal });
    addEventListener('keyup', (event) => this.held.delete(event.code), { signal });
    addEventListener('blur', () => this.held.clear(), { signal });
    this.timer = setInterval(() => {
      const [x, y] = this.stick.map((tilt, axis) =>
        [...this.held].reduce((sum, key) => sum + (DIRECTIONS[key]?.[axis] ?? 0), tilt),
      );
      const length = Math.max(1, Math.hypot(x, y));
      const inputs = { [input.name]: stage.rig.toGround(x / length, y / length) };
      send({ inputs, seen: stage.seenTick() });
    }, 1000 / tickRate);
  }

  stop(): void {
    this.listening.abort();
    clearInterval(this.timer);
  }

  private press(event: KeyboardEvent): void {
    if (!DIRECTIONS[event.code] || isForControl(event) || event.ctrlKey || event.metaKey) return;
    this.held.add(event.code);
    event.preventDefault();
  }
}
