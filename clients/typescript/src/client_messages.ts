// Makes the frames that a client sends, each with its length in front.
import { Builder, type Offset } from 'flatbuffers';

import { PREFIX_BYTES } from './frames.js';
import type { MatchOptions } from './route.js';
import type { View } from './schema.js';
import type { WireValue } from './server_messages.js';
import * as wire from './wire.js';

export const VERSION = 1;
const PACKED = 1n;
const COMPACT = 2n;
const ASSETS = 4n;
const TIMING = 8n;
const PREDICTION = 16n;
const MATCHES = 32n;
const MAX_FETCH_BYTES = 1 << 20;
const MAX_RESYNC_STREAMS = 1024;

export interface Greeting extends MatchOptions {
  /** For the server's log. */
  name?: string;
  encoding?: 'packed' | 'plain';
  /** A credential, if the server asks for one. */
  token?: string;
  /** Leave it out for the server's first world. */
  world?: string;
}

function frame(type: wire.ClientMessage, build: (builder: Builder) => Offset): Uint8Array {
  const builder = new Builder(256);
  builder.finish(wire.ClientFrame.createClientFrame(builder, type, build(builder)), 'ORRY');
  const payload = builder.asUint8Array();
  const bytes = new Uint8Array(PREFIX_BYTES + payload.length);
  new DataView(bytes.buffer).setUint32(0, payload.length, true);
  bytes.set(payload, PREFIX_BYTES);
  return bytes;
}

function addViews(builder: Builder, views: View[]): Offset {
  const offsets = views.map(({ x, z, width, depth, follow = 0n, tier = 0, components = [] }) => {
    const names = wire.View.createComponentsVector(
      builder,
      components.map((name) => builder.createString(name)),
    );
    return wire.View.createView(builder, x, z, width, depth, follow, tier, names);
  });
  return wire.SetViews.createViewsVector(builder, offsets);
}

function addValue(builder: Builder, { type, words, data }: WireValue): Offset {
  const wordsAt = wire.Value.createWordsVector(builder, words);
  return wire.Value.createValue(
    builder,
    type,
    wordsAt,
    wire.Value.createDataVector(builder, data ?? []),
  );
}

function addValues(builder: Builder, values: WireValue[]): Offset {
  return wire.Commands.createValuesVector(
    builder,
    values.map((value) => addValue(builder, value)),
  );
}

function addRequest(builder: Builder, options: MatchOptions): Offset {
  const { queue, party = '', partySize = 0, isPrivate = false, code = '' } = options;
  if (!queue) return 0;
  const [queueAt, partyAt, codeAt] = [queue, party, code].map((text) => builder.createString(text));
  return wire.MatchRequest.createMatchRequest(
    builder,
    queueAt,
    partyAt,
    partySize,
    isPrivate,
    codeAt,
  );
}

export function hello(greeting: Greeting, views: View[], predicts = false): Uint8Array {
  const { name = 'typescript', encoding, token = '', world = '', ticket = '' } = greeting;
  return frame(wire.ClientMessage.Hello, (builder) => {
    const [nameAt, tokenAt, worldAt, ticketAt] = [name, token, world, ticket].map((text) =>
      builder.createString(text),
    );
    const capabilities =
      ASSETS |
      TIMING |
      MATCHES |
      (predicts ? PREDICTION : 0n) |
      (encoding === 'plain' ? 0n : PACKED | COMPACT);
    const viewsAt = addViews(builder, views);
    const requestAt = addRequest(builder, greeting);
    wire.Hello.startHello(builder);
    wire.Hello.addMinVersion(builder, VERSION);
    wire.Hello.addMaxVersion(builder, VERSION);
    wire.Hello.addClient(builder, nameAt);
    wire.Hello.addCapabilities(builder, capabilities);
    wire.Hello.addViews(builder, viewsAt);
    wire.Hello.addToken(builder, tokenAt);
    wire.Hello.addWorld(builder, worldAt);
    wire.Hello.addMatch(builder, requestAt);
    wire.Hello.addTicket(builder, ticketAt);
    return wire.Hello.endHello(builder);
  });
}

export function ping(token: number, received: number): Uint8Array {
  return frame(wire.ClientMessage.Ping, (builder) =>
    wire.Ping.createPing(builder, BigInt(token), BigInt(received)),
  );
}

export function resync(streams: bigint[]): Uint8Array {
  const named = streams.length <= MAX_RESYNC_STREAMS ? streams : [];
  return frame(wire.ClientMessage.Resync, (builder) =>
    wire.Resync.createResync(builder, wire.Resync.createStreamsVector(builder, named)),
  );
}

export function ack(tick: number): Uint8Array {
  return frame(wire.ClientMessage.Ack, (builder) => wire.Ack.createAck(builder, BigInt(tick)));
}

export function setViews(serial: number, views: View[]): Uint8Array {
  return frame(wire.ClientMessage.SetViews, (builder) =>
    wire.SetViews.createSetViews(builder, serial, addViews(builder, views)),
  );
}

export function join(as: { payload?: WireValue; resume?: string; service?: string }): Uint8Array {
  const { payload, resume = '', service = '' } = as;
  return frame(wire.ClientMessage.Join, (builder) =>
    wire.Join.createJoin(
      builder,
      payload ? addValue(builder, payload) : 0,
      builder.createString(resume),
      builder.createString(service),
    ),
  );
}

export function commands(first: number, values: WireValue[]): Uint8Array {
  return frame(wire.ClientMessage.Commands, (builder) =>
    wire.Commands.createCommands(builder, BigInt(first), addValues(builder, values)),
  );
}

/** `seen` may have a fraction. */
export function input(tick: number, seen: number, values: WireValue[], pinned = false): Uint8Array {
  const whole = Math.floor(seen);
  const fraction = Math.floor((seen - whole) * 256);
  return frame(wire.ClientMessage.Input, (builder) =>
    wire.Input.createInput(
      builder,
      BigInt(tick),
      BigInt(whole),
      addValues(builder, values),
      fraction,
      pinned,
      0n,
    ),
  );
}

export function leave(): Uint8Array {
  return frame(wire.ClientMessage.Leave, (builder) => wire.Leave.createLeave(builder));
}

/** Asks for as much as one request may. */
export function fetchAsset(sha256: string, offset: number): Uint8Array {
  return frame(wire.ClientMessage.FetchAsset, (builder) =>
    wire.FetchAsset.createFetchAsset(
      builder,
      builder.createString(sha256),
      BigInt(offset),
      MAX_FETCH_BYTES,
    ),
  );
}
