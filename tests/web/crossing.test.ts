// An entity that crosses between streams which stand at different ticks.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import type { Block } from '../../clients/typescript/src/block';
import { Budget } from '../../clients/typescript/src/budget';
import { Replica } from '../../clients/typescript/src/replica';
import type { Snapshot } from '../../clients/typescript/src/server_messages';
import { Words } from '../../clients/typescript/src/words';

const ID = 7n;
const K = 0x9e3779b97f4a7c15n;
/** Of a stream that has only that entity, in slot 0 and with no components. */
const CHECKSUM = Number(BigInt.asUintN(64, ((K ^ (K >> 32n)) | 1n) * ID) >> 32n);

/** A keyframe that has the entity, or with a baseline a delta in which it leaves. */
function block(stream: bigint, tick: number, baseline?: number): Block {
  const ids = new Words(1);
  ids.set(0, ID);
  const [none, first] = [new Uint32Array(), Uint32Array.of(0)];
  const [left, entered] = baseline ? [first, none] : [none, first];
  const read = () => ({ left, destroyed: none, entered, ids, components: [] });
  return { stream, part: 0, tick, baseline, checksum: baseline ? 0 : CHECKSUM, read };
}

test('a late removal does not bring back an older record', () => {
  const replica = new Replica([], new Budget(1 << 20));
  const apply = (tick: number, lag: number, own: Block): void => {
    const snapshot = {
      tick,
      lag,
      dropped: [] as bigint[],
      missedDeaths: [] as bigint[],
    } as Snapshot;
    assert.deepEqual(replica.apply(snapshot, [own]).failed, []);
  };
  const speaker = () => replica.find(ID)?.places[0].stream;
  apply(1, 0, block(1n, 1));
  apply(2, 1, block(2n, 2));
  const newer = speaker();
  assert.equal(newer?.tick, 2);
  apply(3, 1, block(1n, 3, 1));
  assert.ok(speaker() === newer);
});
