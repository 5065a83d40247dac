// Signed 64-bit words. They are kept as halves, because arithmetic on BigInt allocates.

/** 1 if adding two halves, to give `sum`, went past 2^32. */
export function carryOf(a: number, b: number, sum: number): number {
  return ((a & b) | ((a | b) & ~sum)) >>> 31;
}

export class Words {
  constructor(
    readonly length: number,
    /** The low half of each word, then its high half. */
    readonly halves: Int32Array = new Int32Array(2 * length),
  ) {}

  get(index: number): bigint {
    return (BigInt(this.halves[2 * index + 1]) << 32n) | BigInt(this.halves[2 * index] >>> 0);
  }

  set(index: number, word: bigint): void {
    this.halves[2 * index] = Number(BigInt.asIntN(32, word));
    this.halves[2 * index + 1] = Number(BigInt.asIntN(32, word >> 32n));
  }

  /** Exact up to 2^53. */
  number(index: number): number {
    return this.halves[2 * index + 1] * 2 ** 32 + (this.halves[2 * index] >>> 0);
  }

  setHalves(index: number, low: number, high: number): void {
    this.halves[2 * index] = low;
    this.halves[2 * index + 1] = high;
  }

  copy(index: number, from: Words, at: number): void {
    this.setHalves(index, from.halves[2 * at], from.halves[2 * at + 1]);
  }

  equals(index: number, other: Words, at: number): boolean {
    return (
      this.halves[2 * index] === other.halves[2 * at] &&
      this.halves[2 * index + 1] === other.halves[2 * at + 1]
    );
  }

  /** Wraps. */
  add(index: number, from: Words, at: number): void {
    const { halves } = this;
    const old = halves[2 * index];
    const more = from.halves[2 * at];
    const low = (old + more) | 0;
    halves[2 * index] = low;
    halves[2 * index + 1] =
      (halves[2 * index + 1] + from.halves[2 * at + 1] + carryOf(old, more, low)) | 0;
  }

  grown(length: number): Words {
    const words = new Words(length);
    words.halves.set(this.halves);
    return words;
  }
}
