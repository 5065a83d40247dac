// What the page draws for a player, with no browser: which tick, and what in place of the replica.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Client, type Entity, type PredictedEntity } from '@orrery/client';
import { tcp } from '@orrery/client/node';

import { END, LOOK, type Picture, STRIDE } from '../../clients/web/src/instances';
import { type Interval, PLAIN_DISPLAY, type Point } from '../../clients/web/src/messages';
import { Playhead } from '../../clients/web/src/scene/playhead';
import { type Frames, Presenter } from '../../clients/web/src/worker/presenter';
import { type Server, until, withServer } from './server';

/** At a tick a millisecond, so the page's clock is the render tick. */
function intervalOf(from: number, to: number): Interval {
  return { from, to, origin: 0, renderTick: 0, at: 0, rate: 1000 };
}

test('a picture waits for the render tick, and the tick stays within the picture that is shown', () => {
  let shown = 0;
  const playhead = new Playhead(() => shown++);
  playhead.add({}, intervalOf(3, 6));
  playhead.add({}, intervalOf(6, 9));
  // A page that is held up gets no picture of the ticks from 9 to 12.
  playhead.add({}, intervalOf(12, 15));
  const after = (now: number): number[] => (playhead.advance(now), [playhead.tick, shown]);
  assert.deepEqual([1, 4.5, 7.25, 5, 10, 13, 99].map(after), [
    [3, 1],
    [4.5, 1],
    [7.25, 2],
    [7.25, 2],
    [9, 2],
    [13, 3],
    [15, 3],
  ]);
});

test('a page that draws no frames piles up no pictures, and loses none', () => {
  let shown = 0;
  const playhead = new Playhead(() => shown++);
  for (let tick = 1; tick <= 1000; tick++) playhead.add({}, intervalOf(tick, tick + 1));
  assert.ok(shown > 900);
  playhead.add({});
  assert.deepEqual([shown, playhead.shown], [1001, undefined]);
});

interface Drawn {
  id: bigint;
  ghost: boolean;
  at: number[];
  colour: number;
}

function drawnIn(picture: Picture): Drawn[] {
  return Object.entries(picture).flatMap(([key, { count, ids, data }]) =>
    Array.from({ length: count }, (_, index) => ({
      id: ids[index],
      ghost: key.includes('true'),
      at: [...data.subarray(index * STRIDE + END, index * STRIDE + END + 3)],
      colour: data[index * STRIDE + LOOK + 3],
    })),
  );
}

function predicted(key: bigint, entity: bigint, position: Point, visible = true): PredictedEntity {
  const [rotation, confirmedPosition]: [PredictedEntity['rotation'], Point] = [
    [0, 0, 0, 1],
    [1, 2, 3],
  ];
  return {
    key,
    entity,
    visible,
    position,
    rotation,
    confirmedPosition,
    confirmedRotation: rotation,
  };
}

const YELLOW_BALL = [1, 255, 255, 0, 0.5];

/** A living player of `skirmish`, and a predictor that says whatever the test puts in `frame`. */
class Scene {
  frame: PredictedEntity[] = [];
  confirmedTick = 0;
  readonly presenter = new Presenter(() => false, 0);
  readonly client: Client;
  private readonly pictures = { replica: {} as Picture, predicted: {} as Picture };

  constructor(server: Server) {
    this.client = new Client(tcp('127.0.0.1', server.port), {
      onSnapshot: (replica, changes) => this.presenter.update(this.client, replica, changes, 0),
    });
  }

  find(id: bigint): Promise<Entity> {
    return until('an entity', () => {
      const entity = this.client.replica?.find(id);
      return entity?.has('Position') && !entity.has('Dead') ? entity : undefined;
    });
  }

  draw(): { replica: Drawn[]; predicted: Drawn[] } {
    const { client, presenter, pictures, confirmedTick } = this;
    const fields = client.replica?.component('Appearance')?.fields.map(({ name }) => name) ?? [];
    const frames: Frames = {
      frame: () => this.frame,
      read: (_key, _component, field) => YELLOW_BALL[fields.indexOf(field)],
      status: { tick: 1, confirmedTick, confirmedInput: 0, checked: 0, corrected: 0, repeated: 0 },
    };
    Object.assign(pictures.replica, presenter.takePicture(client, frames, {}).picture);
    Object.assign(pictures.predicted, presenter.takePrediction(client, frames, {})?.picture);
    return { replica: drawnIn(pictures.replica), predicted: drawnIn(pictures.predicted) };
  }
}

function sceneTest(
  name: string,
  body: (scene: Scene, own: bigint, server: Server) => Promise<void> | void,
): void {
  test(name, () =>
    withServer(['orrery-server', 'run', 'skirmish', '--set', 'monsters=0'], async (server) => {
      const scene = new Scene(server);
      try {
        const { entity } = await scene.client.join();
        await scene.find(entity);
        await body(scene, entity, server);
      } finally {
        scene.client.close();
      }
    }),
  );
}

const has = (drawn: Drawn[], id: bigint): boolean => drawn.some((each) => each.id === id);

sceneTest(
  'a predicted entity and its child are drawn in place of the replica’s',
  async (scene, own, server) => {
    const hat = BigInt(
      await server.create({ Position: { y: 1 }, Parent: { entity: String(own) } }),
    );
    await scene.find(hat);
    assert.ok([own, hat].every((id) => has(scene.draw().replica, id)));

    scene.frame = [predicted(own, own, [5, 6, 7])];
    scene.presenter.display = { ...PLAIN_DISPLAY, ghosts: true };
    const drawn = scene.draw();
    assert.ok(![own, hat].some((id) => has(drawn.replica, id)));
    assert.deepEqual(
      drawn.predicted.map(({ id, ghost, at }) => [id, ghost, at]),
      [
        [own, false, [5, 6, 7]],
        [hat, false, [5, 7, 7]],
        [0n, true, [1, 2, 3]],
      ],
    );

    scene.frame = [];
    assert.deepEqual(scene.draw().predicted, []);
    assert.ok([own, hat].every((id) => has(scene.draw().replica, id)));
  },
);

sceneTest(
  'a spawn is drawn once at each stage of its life, and not after',
  async (scene, _own, server) => {
    scene.frame = [predicted(9n, 0n, [4, 4, 4])];
    assert.deepEqual(scene.draw().predicted, [
      { id: 0n, ghost: false, at: [4, 4, 4], colour: 0xffff00 },
    ]);

    const id = BigInt(await server.create({ Position: { y: 9 } }));
    await scene.find(id);
    const places = (): number[][] =>
      Object.values(scene.draw())
        .flat()
        .filter((each) => each.id === id)
        .map(({ at }) => at);
    scene.frame = [predicted(9n, id, [5, 4, 4])];
    assert.deepEqual(places(), [[5, 4, 4]]);

    scene.frame = [predicted(9n, id, [5, 4, 4], false)];
    assert.deepEqual(places(), []);
    // The predictor has heard of its end, and the replica has not.
    [scene.frame, scene.confirmedTick] = [[], scene.presenter.tick + 3];
    assert.deepEqual(places(), []);
  },
);
