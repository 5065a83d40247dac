// Signed 64-bit words. They are kept as halves, because arithmetic on BigInt allocates.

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
    const low = (this.halves[2 * index] >>> 0) + (from.halves[2 * at] >>> 0);
    this.halves[2 * index] = low;
    this.halves[2 * index + 1] += from.halves[2 * at + 1] + (low > 0xffffffff ? 1 : 0);
  }

  grown(length: number): Words {
    const words = new Words(length);
    words.halves.set(this.halves);
    return words;
  }
}
