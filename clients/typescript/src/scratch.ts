// Memory for the columns of the block that is being read. Each block uses it again, because fresh
// memory costs more than decoding into it does.
import type { Budget } from './budget.js';
import { Words } from './words.js';

const MAX_KEPT_HALVES = 4 << 20;

export class Scratch {
  private halves = new Int32Array(0);
  private used = 0;

  constructor(private readonly budget: Budget) {}

  /** They last until `rewind`, and may hold anything. */
  words(count: number): Words {
    const first = this.used;
    this.used += 2 * count;
    this.budget.require(4 * this.used);
    if (this.used > this.halves.length) return new Words(count);
    return new Words(count, this.halves.subarray(first, this.used));
  }

  slots(count: number): Uint32Array {
    const { halves } = this.words(Math.ceil(count / 2));
    return new Uint32Array(halves.buffer, halves.byteOffset, count);
  }

  rewind(): void {
    if (this.used > this.halves.length && this.halves.length < MAX_KEPT_HALVES) {
      this.halves = new Int32Array(Math.min(MAX_KEPT_HALVES, 2 * this.used));
    }
    this.used = 0;
  }
}
