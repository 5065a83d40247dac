// Turns the residuals of the `packed` encoding back into words, one field at a time.
import type { Words } from './words';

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
      trends.add(slot, residuals, index);
      words.add(slot, trends, slot);
    } else {
      words.add(slot, residuals, index);
    }
  }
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
  const [x, y, z, w] = columns;
  for (let index = 0; index < slots.length; index++) {
    const slot = slots[index];
    const low = residuals.halves[2 * index];
    const square =
      unit * unit - squared(x.number(slot)) - squared(y.number(slot)) - squared(z.number(slot));
    const size = Math.floor(Math.sqrt(Math.max(0, square))) + (low >> 1);
    if (unit <= 2 ** 25 && residuals.halves[2 * index + 1] === low >> 31 && size >= 0) {
      const sign = -(low & 1);
      w.setHalves(slot, size ^ sign, sign);
    } else {
      const others = [x.get(slot), y.get(slot), z.get(slot)];
      w.set(slot, exactW(others, BigInt(unit), residuals.get(index)));
    }
  }
}

const squared = (value: number): number => value * value;

function exactW(others: bigint[], unit: bigint, residual: bigint): bigint {
  const square = others.reduce((rest, word) => rest - word * word, unit * unit);
  const length = BigInt(Math.floor(Math.sqrt(Math.max(0, Number(square)))));
  const size = BigInt.asUintN(63, length + (residual >> 1n));
  return (residual & 1n) === 0n ? size : ~size;
}
