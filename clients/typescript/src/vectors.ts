// FlatBuffers has no verifier in JavaScript, so each table, vector and string is checked as it is
// reached.
import { ByteBuffer, Encoding } from 'flatbuffers';

import { checkLimit, ProtocolError } from './error.js';
import { fromUtf8 } from './utf8.js';

const MAX_STRING = 4096;

export class CheckedBuffer extends ByteBuffer {
  /** It bounds the work of reading, because many offsets may lead to the same large vector. */
  private allowance = 4 * this.capacity();

  override __offset(table: number, field: number): number {
    this.require(table, 4);
    this.require(table - this.readInt32(table), 4);
    const offset = super.__offset(table, field);
    this.require(table + offset, 1);
    return offset;
  }

  override __vector_len(offset: number): number {
    this.require(this.__indirect(offset), 4);
    const length = super.__vector_len(offset);
    this.require(this.__vector(offset), length);
    if ((this.allowance -= length) < 0) throw new ProtocolError('a frame holds less than it says');
    return length;
  }

  override __string(offset: number, encoding?: Encoding): string | Uint8Array {
    checkLimit(this.__vector_len(offset), MAX_STRING, 'bytes in a string');
    const bytes = super.__string(offset, Encoding.UTF8_BYTES) as Uint8Array;
    return encoding === Encoding.UTF8_BYTES ? bytes : fromUtf8(bytes);
  }

  private require(start: number, bytes: number): void {
    if (start < 0 || bytes < 0 || start + bytes > this.capacity())
      throw new ProtocolError('a frame has an offset that leads outside it');
  }
}

export function listOf<T>(length: number, limit: number, at: (index: number) => T | null): T[] {
  return Array.from({ length: checkLimit(length, limit, 'items') }, (_, index) => {
    const item = at(index);
    if (item === null) throw new ProtocolError('a vector lacks an item');
    return item;
  });
}
