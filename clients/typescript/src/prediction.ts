// Turns the residuals of the `packed` encoding back into words, one field at a time.
import { carryOf, type Words } from './words.js';

/**
 * A slot that has the component carries on as it went: its trend takes the residual, and its word
 * takes the trend. Any other is the last such plus its residual.
 */
export function advance(
  words: Words,
  trends: Words | undefined,
  presence: Uint8Array,
  slots: Uint32Array,
  residuals: Words,
): void {
  for (let index = 0, lastNew = -1; index < slots.length; index++) {
    const slot = slots[index];
    if (presence[slot] === 0) {
      words.copy(slot, residuals, index);
      if (lastNew >= 0) words.add(slot, words, lastNew);
      trends?.setHalves(slot, 0, 0);
      lastNew = slot;
    } else if (trends) {
      follow(words.halves, trends.halves, 2 * slot, residuals.halves, 2 * index);
    } else {
      words.add(slot, residuals, index);
    }
  }
}

/** Two additions in one, which keeps the new trend in registers. */
function follow(
  words: Int32Array,
  trends: Int32Array,
  at: number,
  residuals: Int32Array,
  from: number,
): void {
  const residual = residuals[from];
  const trend = trends[at];
  const low = (trend + residual) | 0;
  const high = (trends[at + 1] + residuals[from + 1] + carryOf(trend, residual, low)) | 0;
  trends[at] = low;
  trends[at + 1] = high;
  const word = words[at];
  const sum = (word + low) | 0;
  words[at] = sum;
  words[at + 1] = (words[at + 1] + high + carryOf(word, low, sum)) | 0;
}

/** Each element of a buffer is the one before plus its residual. It works in place. */
export function accumulate(residuals: Words): void {
  for (let index = 1; index < residuals.length; index++) residuals.add(index, residuals, index - 1);
}

/** Works out a unit quaternion's w, once its x, y and z are known. */
export function completeRotations(
  columns: Words[],
  step: number,
  slots: Uint32Array,
  residuals: Words,
): void {
  const unit = Math.round(1 / step);
  const small = unit <= 2 ** 25;
  const [x, y, z, w] = columns;
  const [xs, ys, zs] = [x.halves, y.halves, z.halves];
  for (let index = 0; index < slots.length; index++) {
    const slot = slots[index];
    const low = residuals.halves[2 * index];
    const square = unit * unit - squared(xs, slot) - squared(ys, slot) - squared(zs, slot);
    const size = (square > 0 ? Math.sqrt(square) | 0 : 0) + (low >> 1);
    if (small && residuals.halves[2 * index + 1] === low >> 31 && size >= 0) {
      const sign = (low << 31) >> 31;
      w.setHalves(slot, size ^ sign, sign);
    } else {
      const others = [x.get(slot), y.get(slot), z.get(slot)];
      w.set(slot, exactW(others, BigInt(unit), residuals.get(index)));
    }
  }
}

/** A word that needs both its halves counts as larger than any small unit. */
function squared(halves: Int32Array, slot: number): number {
  const low = halves[2 * slot];
  const value = halves[2 * slot + 1] === low >> 31 ? low : 2 ** 31;
  return value * value;
}

function exactW(others: bigint[], unit: bigint, residual: bigint): bigint {
  const square = others.reduce((rest, word) => rest - word * word, unit * unit);
  const length = BigInt(Math.floor(Math.sqrt(Math.max(0, Number(square)))));
  const size = BigInt.asUintN(63, length + (residual >> 1n));
  return (residual & 1n) === 0n ? size : ~size;
}
