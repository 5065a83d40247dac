// Sends what the page last said that the player holds, once for each tick. The input clock runs in
// the worker, so that the page's slow frames do not make input late.
import type { Client } from '@orrery/client';

import type { Held } from '../messages';

const MAX_PRESSES = 8;

export class InputSender {
  private held?: Held;
  /** Each gets a tick, also if its button is up again by then. */
  private presses: Held[] = [];
  private timer?: ReturnType<typeof setInterval>;

  /** It calls `paced` about once a tick, after sending. */
  constructor(
    private readonly client: () => Client,
    private readonly paced: () => void,
  ) {}

  take(held: Held): void {
    const { player, welcome } = this.client();
    if (!player || !welcome) return;
    this.held = held;
    if (held.pressed && this.presses.length < MAX_PRESSES) this.presses.push(held);
    this.send();
    this.timer ??= setInterval(() => {
      this.send();
      this.paced();
    }, 1000 / welcome.tickRate);
  }

  private send(): void {
    const { player, paused } = this.client();
    const next = this.presses.at(0) ?? this.held;
    if (player?.connected && next) {
      if (player.paceInput(next.inputs, next.seen) > 0 || paused) this.presses.shift();
    } else {
      // The next connection may take other inputs.
      clearInterval(this.timer);
      [this.timer, this.held, this.presses] = [undefined, undefined, []];
    }
  }
}
