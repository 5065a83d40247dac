// Compares what the package decoded with a dump, by value.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';

/** An integer that a number cannot hold becomes a bigint, as it does in the package. */
export function readLines(path: string): unknown[] {
  const text = readFileSync(path, 'utf8').replace(/: (-?\d{17,})(?=[,}])/g, ': "$1n"');
  const revive = (_: string, value: unknown): unknown =>
    typeof value === 'string' && /^-?\d+n$/.test(value) ? BigInt(value.slice(0, -1)) : value;
  return text
    .trim()
    .split('\n')
    .map((line): unknown => JSON.parse(line, revive));
}

const SPELLINGS: Record<string, number | undefined> = {
  nan: NaN,
  inf: Infinity,
  '-inf': -Infinity,
};

export function assertSame(actual: unknown, expected: unknown, path = ''): void {
  if (typeof actual === 'object' && actual && typeof expected === 'object' && expected) {
    assert.deepEqual(Object.keys(actual).sort(), Object.keys(expected).sort(), path);
    for (const [key, value] of Object.entries(expected))
      assertSame(Reflect.get(actual, key), value, `${path}/${key}`);
  } else if (typeof actual === 'number' && typeof expected === 'string') {
    assert.equal(actual, SPELLINGS[expected], path);
  } else if (
    typeof expected !== 'number' ||
    Number.isInteger(expected) ||
    actual !== Math.fround(expected)
  ) {
    // A dump gives a float32 in the fewest digits that come back to it, which the line above allows.
    assert.equal(actual, expected, `${path}: ${String(actual)} is not ${String(expected)}`);
  }
}
