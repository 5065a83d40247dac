// The driver of the TypeScript client. README.md has the orders.
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';

import {
  type Answer,
  Client,
  type Fields,
  type Player,
  type Scalar,
  type Service,
  type Value,
  WHOLE_WORLD,
} from '@orrery/client';
import { tcp, tls } from '@orrery/client/node';

class Ended extends Error {}

const OUTCOMES = ['accepted', 'rejected', 'duplicate'];
const KINDS: Record<string, (text: string) => Scalar> = {
  b: (text) => text === '1',
  i: BigInt,
  u: BigInt,
  f: Number,
  t: String,
};

let client: Client;
let player: Player | undefined;
let member: Player | Service | undefined;
let lastError = '';

function textOf(value: Value): string {
  return String(typeof value === 'boolean' || value === null ? Number(value) : (value as Scalar));
}

function say(...words: Value[]): void {
  process.stdout.write(words.map(textOf).join('\t') + '\n');
}

function pairsOf(words: string[]): [string, string][] {
  return words.map((word) => [word.split('=', 1)[0], word.slice(word.indexOf('=') + 1)]);
}

function fieldsOf(words: string[]): Fields {
  return Object.fromEntries(pairsOf(words).map(([name, at]) => [name, KINDS[at[0]](at.slice(2))]));
}

function requireAlive(): void {
  if (member?.ended) throw new Ended(member.ended.message);
  if (client.state === 'closed') throw new Ended(lastError);
}

async function connect(address: string, ...words: string[]): Promise<void> {
  const given: Partial<Record<string, string>> = Object.fromEntries(pairsOf(words));
  const [host, port] = address.split(':');
  const ca = given.ca && readFileSync(given.ca, 'utf8');
  let welcomed = false;
  client = new Client(ca ? tls(host, Number(port), ca) : tcp(host, Number(port)), {
    token: given.token,
    world: given.world,
    views: [WHOLE_WORLD],
    strictFields: true,
    onState(_, error) {
      lastError = error?.message ?? lastError;
      // It would try for ever, which suits a page. The others give up on a first connection.
      if (error && !welcomed && client.state !== 'closed') {
        client.close();
        lastError = error.message;
      }
    },
    onWelcome: () => (welcomed = true),
    onEntity: {
      entered: ({ id }) => say('entered', id),
      changed: ({ id }, component) => say('changed', id, component),
      left: (id) => say('left', id),
      destroyed: (id) => say('destroyed', id),
    },
    onEvent({ tick, name, fields }) {
      const pairs = Object.entries(fields).map(([field, value]) => `${field}=${textOf(value)}`);
      say('event', tick, name, ...pairs);
    },
  });
  while (client.state === 'connecting') await setTimeout(5);
  requireAlive();
  try {
    if (given.player !== undefined) member = player = await client.join({ name: given.player });
    else if (given.resume) member = player = await client.resume(given.resume);
    else if (given.service) member = await client.joinAsService(given.service);
  } catch (error) {
    throw error instanceof TypeError ? error : new Ended((error as Error).message);
  }
}

async function send(sequence: string, name: string, ...words: string[]): Promise<Value[]> {
  if (!member) throw new TypeError('a spectator only watches');
  const before = member.lastCommand;
  const answered = member.command(name, fieldsOf(words), undefined, Number(sequence) || undefined);
  if (member.lastCommand === before) await answered;
  const tell = ({ sequence, outcome, tick, entity, reason }: Answer): void =>
    say('answer', sequence, OUTCOMES.indexOf(outcome), tick, entity, reason);
  answered.then(tell, () => undefined);
  return [member.lastCommand];
}

type Results = Value[] | void;

const orders: Record<string, (...words: string[]) => Results | Promise<Results>> = {
  connect,
  send,
  async poll() {
    await setTimeout(20);
    requireAlive();
  },
  state: () => [
    member ? member.connected : client.state === 'connected',
    client.inStep,
    client.paused,
    member?.entity ?? 0,
    client.replica?.tick ?? 0,
    member?.lastCommand ?? 0,
    member?.durableCommand ?? 0,
    player?.confirmedInputTick ?? 0,
    client.statistics.desyncs,
    player?.resumeToken ?? '',
  ],
  get(id, component, field) {
    const fields = client.replica?.find(BigInt(id))?.get(component) as Fields | undefined;
    return fields && field in fields ? [fields[field]] : [];
  },
  view: (x, side) =>
    client.setViews([{ x: Number(x), z: 0, width: Number(side), depth: Number(side) }]),
  pace(name, ...words) {
    if (!player) throw new TypeError('only a player has input');
    return [player.paceInput({ [name]: new Proxy(fieldsOf(words), {}) })];
  },
  unconfirmed: () =>
    player?.unconfirmedInputs.map(({ tick, inputs }) => `${tick}=${textOf(inputs.Steer.x)}`),
  token: (text) => client.setToken(text),
  async leave() {
    if (!player) throw new TypeError('only a player leaves');
    player.leave();
    // It does not wait by itself, and its commands would end with the driver.
    await player.flush();
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const [order, ...words] = line.split('\t');
  try {
    say('ok', ...((await orders[order](...words)) ?? []));
  } catch (error) {
    if (error instanceof Ended) say('ended', error.message);
    else if (error instanceof TypeError || error instanceof RangeError)
      say('invalid', error.message);
    else throw error;
  }
}
process.exit(0);
