// Reads the pieces of the packed encoding: varints, runs and lists of slots.
import { MAX_SLOTS, sumOf } from './block.js';
import { checkLimit, ProtocolError } from './error.js';
import type { Scratch } from './scratch.js';
import { Words } from './words.js';

export const NO_SLOTS = new Uint32Array(0);

/** Up to this width, a number's leftover bits and 16 new ones fit in a positive integer. */
const MAX_NARROW = 16;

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

  /** Reads a signed varint into one of the words. */
  signed(words: Words, index: number): void {
    this.finish(words, index, 0, true, 1);
  }

  uint32(): number {
    return new DataView(this.bytes.buffer).getUint32(this.bytes.byteOffset + this.take(4), true);
  }

  run(count: number, scratch: Scratch): Words {
    return this.unpack(scratch.words(count), 0);
  }

  signedRun(count: number, scratch: Scratch): Words {
    return this.unpack(scratch.words(count), 1);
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
    const count = ranges + sumOf(extras);
    checkLimit(count + sumOf(gaps), MAX_SLOTS, 'slots');
    const slots = scratch.slots(count);
    for (let range = 0, next = 0, index = 0; range < ranges; range++) {
      next += gaps[range];
      for (let left = extras[range]; left >= 0; left--) slots[index++] = next++;
    }
    return slots;
  }

  /** `signed` is 1 or 0: how many of a number's low bits are its sign. */
  private unpack(numbers: Words, signed: number): Words {
    const header = numbers.length === 0 ? 0 : this.number();
    if (header === 0) {
      numbers.halves.fill(0);
      return numbers;
    }
    const width = checkLimit(header - 1, 32, 'bits per number');
    const start = this.take(Math.ceil((numbers.length * width) / 8)) | 0;
    if (width <= MAX_NARROW) this.unpackNarrow(numbers, start, width | 0, signed);
    else this.unpackWide(numbers, start, width, signed);
    return numbers;
  }

  /** Nearly all of a large snapshot comes this way, so it does everything in one pass. */
  private unpackNarrow(numbers: Words, next: number, width: number, signed: number): void {
    const { bytes } = this;
    const { halves } = numbers;
    const escape = (1 << width) - 1;
    for (let at = 0, pending = 0, filled = 0; at < halves.length; at += 2) {
      if (filled < width) {
        // Bits from past the end of the run are never used.
        const end = bytes.length - 1;
        pending |= (bytes[next] | (bytes[next < end ? next + 1 : end] << 8)) << filled;
        next += 2;
        filled += 16;
      }
      const bits = pending & escape;
      pending >>= width;
      filled -= width;
      if (bits === escape) {
        this.finish(numbers, at >> 1, bits, true, signed);
      } else {
        const sign = -(bits & signed) | 0;
        halves[at] = (bits >> signed) ^ sign;
        halves[at + 1] = sign;
      }
    }
  }

  /** Up to 39 bits are pending here, which is more than the bitwise operators take. */
  private unpackWide(numbers: Words, next: number, width: number, signed: number): void {
    const range = 2 ** width;
    for (let index = 0, pending = 0, filled = 0; index < numbers.length; index++) {
      for (; filled < width; filled += 8) pending += this.bytes[next++] * ((1 << filled) >>> 0);
      const rest = Math.floor(pending / range);
      const bits = pending - rest * range;
      this.finish(numbers, index, bits | 0, bits === range - 1, signed);
      pending = rest;
      filled -= width;
    }
  }

  /** Adds the varint of one that escaped, and moves the sign to where it belongs. */
  private finish(
    numbers: Words,
    index: number,
    bits: number,
    escaped: boolean,
    signed: number,
  ): void {
    numbers.setHalves(index, bits, 0);
    if (escaped) {
      this.varint();
      numbers.add(index, this.last, 0);
    }
    if (!signed) return;
    const low = numbers.halves[2 * index];
    const high = numbers.halves[2 * index + 1];
    const sign = -(low & 1) | 0;
    numbers.setHalves(index, ((low >>> 1) | (high << 31)) ^ sign, (high >>> 1) ^ sign);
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
