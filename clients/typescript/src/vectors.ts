// FlatBuffers has no verifier in JavaScript. A read out of bounds is harmless there, so what is left
// to check is that no vector claims to be longer than the protocol allows.
import { checkLimit, ProtocolError } from './error';

export function listOf<T>(length: number, limit: number, at: (index: number) => T | null): T[] {
  return Array.from({ length: checkLimit(length, limit, 'items') }, (_, index) => {
    const item = at(index);
    if (item === null) throw new ProtocolError('a vector lacks an item');
    return item;
  });
}
