// Reads the pieces of the packed encoding: varints, runs and lists of slots.
import { MAX_SLOTS } from './block';
import { checkLimit, ProtocolError } from './error';
import type { Scratch } from './scratch';
import { Words } from './words';

export const NO_SLOTS = new Uint32Array(0);

export class Unpacker {
  position = 0;
  /** The last varint. */
  private readonly last = new Words(1);

  constructor(private readonly bytes: Uint8Array) {}

  number(): number {
    this.varint();
    const [low, high] = [this.last.halves[0], this.last.halves[1]];
    // A small number is returned as it is, so that the loops which it steers stay in integers.
    if (high === 0 && low >= 0) return low;
    return high < 0 ? Infinity : this.last.number(0);
  }

  bigint(): bigint {
    this.varint();
    return BigInt.asUintN(64, this.last.get(0));
  }

  uint32(): number {
    return new DataView(this.bytes.buffer).getUint32(this.bytes.byteOffset + this.take(4), true);
  }

  run(count: number, scratch: Scratch): Words {
    const numbers = scratch.words(count);
    const header = count === 0 ? 0 : this.number();
    if (header === 0) return numbers;

    const width = checkLimit(header - 1, 32, 'bits per number');
    const start = this.take(Math.ceil((count * width) / 8) | 0);
    (width <= 24 ? unpackNarrow : unpackWide)(this.bytes, start, width, numbers.halves);
    const escape = (2 ** width - 1) | 0;
    for (let index = 0; index < count; index++) {
      if (numbers.halves[2 * index] !== escape) continue;
      this.varint();
      numbers.add(index, this.last, 0);
    }
    return numbers;
  }

  signedRun(count: number, scratch: Scratch): Words {
    const numbers = this.run(count, scratch);
    const halves = numbers.halves;
    for (let at = 0; at < halves.length; at += 2) {
      const sign = -(halves[at] & 1);
      halves[at] = ((halves[at] >>> 1) | (halves[at + 1] << 31)) ^ sign;
      halves[at + 1] = (halves[at + 1] >>> 1) ^ sign;
    }
    return numbers;
  }

  /** A run in which no number may be above `limit`. */
  counts(count: number, limit: number, scratch: Scratch): Uint32Array {
    if (count === 0) return NO_SLOTS;
    const numbers = this.run(count, scratch);
    const counts = scratch.slots(count);
    for (let at = 0; at < count; at++) counts[at] = checkLimit(numbers.number(at), limit, 'items');
    return counts;
  }

  slots(scratch: Scratch): Uint32Array {
    const ranges = checkLimit(this.number(), MAX_SLOTS, 'slots');
    if (ranges === 0) return NO_SLOTS;
    const gaps = this.counts(ranges, MAX_SLOTS, scratch);
    const extras = this.counts(ranges, MAX_SLOTS, scratch);
    const count = extras.reduce((sum, extra) => sum + extra + 1, 0);
    const end = gaps.reduce((sum, gap) => sum + gap, count);
    checkLimit(end, MAX_SLOTS, 'slots');
    const slots = scratch.slots(count);
    for (let range = 0, next = 0, index = 0; range < ranges; range++) {
      next += gaps[range];
      for (let left = extras[range]; left >= 0; left--) slots[index++] = next++;
    }
    return slots;
  }

  /** Returns where the bytes begin. */
  private take(count: number): number {
    if (count > this.bytes.length - this.position) {
      throw new ProtocolError('a packed block ends early');
    }
    this.position += count;
    return this.position - count;
  }

  private varint(): void {
    for (let shift = 0, low = 0, high = 0; shift < 64; shift += 7) {
      const byte = this.bytes[this.take(1)];
      const bits = byte & 0x7f;
      if (shift < 32) low |= bits << shift;
      if (shift >= 28) high |= shift === 28 ? bits >>> 4 : bits << (shift - 32);
      if (byte < 0x80) {
        this.last.setHalves(0, low, high);
        return;
      }
    }
    throw new ProtocolError('a packed block has a varint of more than ten bytes');
  }
}

function unpackNarrow(bytes: Uint8Array, next: number, width: number, halves: Int32Array): void {
  const mask = (1 << width) - 1;
  for (let at = 0, pending = 0, filled = 0; at < halves.length; at += 2) {
    for (; filled < width; filled += 8) pending |= bytes[next++] << filled;
    halves[at] = pending & mask;
    pending >>>= width;
    filled -= width;
  }
}

/** Up to 39 bits are pending here, which is more than the bitwise operators take. */
function unpackWide(bytes: Uint8Array, next: number, width: number, halves: Int32Array): void {
  const range = 2 ** width;
  for (let at = 0, pending = 0, filled = 0; at < halves.length; at += 2) {
    for (; filled < width; filled += 8) pending += bytes[next++] * 2 ** filled;
    halves[at] = pending % range;
    pending = Math.floor(pending / range);
    filled -= width;
  }
}
