// Reads how a match of `skirmish` stands from the replica. It goes by components and their fields, so
// it also works for a game that was copied from that one.
import { type Client, type Entity, getPath, type Replica } from '@orrery/client';

const FIELDS = {
  Health: ['points', 'full'],
  Dead: ['wait.ready_at'],
  Score: ['kills', 'deaths'],
  Round: ['number', 'kills_to_win', 'clock.ready_at'],
};

export interface Fighter {
  id: bigint;
  name: string;
  kills: number;
  deaths: number;
}

export interface Match {
  round?: { number: number; killsToWin: number; secondsLeft: number };
  /** The best first. */
  fighters: Fighter[];
  /** The page's player. `respawn` is in seconds, while it is dead. */
  own?: { points: number; full: number; respawn?: number };
}

const isSkirmish = (replica: Replica): boolean =>
  Object.entries(FIELDS).every(([component, names]) =>
    names.every((name) => replica.component(component)?.fields.some((each) => each.name === name)),
  );

function fieldOf(entity: Entity, component: string, path: string): unknown {
  const fields = entity.get(component);
  return fields && !Array.isArray(fields) ? getPath(fields, path) : undefined;
}

const having = (replica: Replica, name: string): Entity[] => {
  const component = replica.component(name);
  return [...replica].filter((entity) => entity.has(component));
};

/** Shots pass through these, so they are not drawn. */
export function deadOf(replica: Replica): bigint[] {
  return isSkirmish(replica) ? having(replica, 'Dead').map(({ id }) => id) : [];
}

/** Nothing in a world of another game. */
export function matchOf({ replica, welcome, player }: Client): Match | undefined {
  if (!replica || !welcome || !isSkirmish(replica)) return undefined;
  const number = (...where: Parameters<typeof fieldOf>): number => Number(fieldOf(...where));
  const secondsTo = (tick: number): number => Math.max(0, tick - replica.tick) / welcome.tickRate;
  const round = having(replica, 'Round').at(0);
  const own = player && replica.find(player.entity);
  const fighters = having(replica, 'Score').map((entity) => {
    const name = fieldOf(entity, 'Name', 'name');
    return {
      id: entity.id,
      name: typeof name === 'string' && name ? name : 'Nameless',
      kills: number(entity, 'Score', 'kills'),
      deaths: number(entity, 'Score', 'deaths'),
    };
  });
  return {
    round: round && {
      number: number(round, 'Round', 'number'),
      killsToWin: number(round, 'Round', 'kills_to_win'),
      secondsLeft: secondsTo(number(round, 'Round', 'clock.ready_at')),
    },
    fighters: fighters.sort((a, b) => b.kills - a.kills || a.deaths - b.deaths),
    own: own?.has('Health')
      ? {
          points: number(own, 'Health', 'points'),
          full: number(own, 'Health', 'full'),
          respawn: own.has('Dead') ? secondsTo(number(own, 'Dead', 'wait.ready_at')) : undefined,
        }
      : undefined,
  };
}
