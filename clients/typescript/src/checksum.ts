// The checksum of a stream, as docs/protocol.md defines it.
import type { Stream } from './stream.js';
import type { Table } from './table.js';
import type { Words } from './words.js';

const K_LOW = 0x7f4a7c15;
const K_HIGH = 0x9e3779b9 | 0;

/** Arithmetic modulo 2^64, in place. */
class Register {
  low = 0;
  high = 0;

  set(low: number, high: number): this {
    this.low = low | 0;
    this.high = high | 0;
    return this;
  }

  add(low: number, high: number): this {
    const sum = (this.low >>> 0) + (low >>> 0);
    return this.set(sum, this.high + high + (sum > 0xffffffff ? 1 : 0));
  }

  multiply(low: number, high: number): this {
    const product = Math.imul(this.low, low);
    // A double has the product's upper bits, and taking the exact lower ones away clears its error.
    const carry = Math.round(((this.low >>> 0) * (low >>> 0) - (product >>> 0)) / 2 ** 32);
    return this.set(product, carry + Math.imul(this.low, high) + Math.imul(this.high, low));
  }

  addWord(words: Words, index: number): this {
    return this.add(words.halves[2 * index], words.halves[2 * index + 1]);
  }
}

const weight = new Register();
const term = new Register();

function addTerm(sum: Register, slot: number, column: number): void {
  weight.set(slot + 1, column).multiply(K_LOW, K_HIGH);
  term.multiply((weight.low ^ weight.high) | 1, weight.high);
  sum.add(term.low, term.high);
}

function addTable(sum: Register, table: Table): void {
  for (let slot = 0; slot < table.presence.length; slot++) {
    if (!table.has(slot)) continue;
    term.set(table.presence[slot], 0);
    for (const column of table.columns) term.multiply(K_LOW, K_HIGH).addWord(column, slot);
    const elements = table.component.buffer ? table.row(slot) : undefined;
    for (let at = 0; elements && at < elements.length; at++) {
      term.multiply(K_LOW, K_HIGH).addWord(elements, at);
    }
    addTerm(sum, slot, table.component.index + 1);
  }
}

export function checksumOf(stream: Stream): number {
  const sum = new Register();
  for (let slot = 0; slot < stream.handles.length; slot++) {
    term.set(0, 0).addWord(stream.ids, slot);
    addTerm(sum, slot, 0);
  }
  for (const table of stream.tables) if (table) addTable(sum, table);
  return sum.high >>> 0;
}
