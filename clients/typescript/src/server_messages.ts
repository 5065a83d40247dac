// Reads what a server sends.
import type { Block } from './block.js';
import { checkLimit, ProtocolError, type ReasonName } from './error.js';
import { isCompact, openCompact, openPacked } from './packed.js';
import { openPlain } from './plain.js';
import type { Waiting } from './route.js';
import {
  type Component,
  type Field,
  type Struct,
  USES,
  VALUE_KINDS,
  type Welcome,
} from './schema.js';
import type { Destination } from './transport.js';
import { toFields } from './values.js';
import { CheckedBuffer, listOf } from './vectors.js';
import * as wire from './wire.js';
import { Words } from './words.js';

const MAX_VALUES = 16_384;
const MAX_MISSED_DEATHS = 131_072;

export interface Snapshot {
  tick: number;
  blocks: number;
  lag: number;
  echo: boolean;
  viewsSerial: number;
  dropped: bigint[];
  missedDeaths: bigint[];
  inputTick: number;
  inputLead: number;
  durableTick: number;
  paused: boolean;
  leastLag: number;
  tightestInput: number;
  tightestLead: number;
}

export interface Admitted {
  entity: bigint;
  resume: string;
  lastCommand: number;
}

export interface Answer {
  sequence: number;
  outcome: 'accepted' | 'rejected' | 'duplicate';
  /** The first tick that shows its effect. */
  tick: number;
  /** What it made, or 0. */
  entity: bigint;
  reason: string;
}

/** A position in the list of structs, and a word for each field. */
export interface WireValue {
  type: number;
  words: bigint[];
  data?: Uint8Array;
}

export interface AssetPiece {
  sha256: string;
  unknown: boolean;
  offset: number;
  bytes: Uint8Array;
  last: boolean;
}

/** Only a predictor reads its bytes. */
export interface PredictionMessage {
  tick: bigint;
  inputTick: bigint;
  owned: Uint8Array;
  scenery: Uint8Array;
}

export type ServerMessage =
  | { kind: 'welcome'; welcome: Welcome }
  | { kind: 'goodbye'; reason: ReasonName; detail: string }
  | { kind: 'moved'; destination: Destination }
  | { kind: 'waiting'; waiting: Waiting }
  | { kind: 'pong'; token: number }
  | { kind: 'snapshot'; snapshot: Snapshot }
  | { kind: 'block'; block: Block }
  | { kind: 'admitted'; admitted: Admitted }
  | { kind: 'answers'; answers: Answer[] }
  | { kind: 'event'; tick: number; value: WireValue }
  | { kind: 'piece'; piece: AssetPiece }
  | { kind: 'prediction'; prediction: PredictionMessage }
  | { kind: 'unknown' };

export function decode(payload: Uint8Array): ServerMessage {
  if (isCompact(payload)) return { kind: 'block', block: openCompact(payload) };
  const buffer = new CheckedBuffer(payload);
  if (payload.length < 8 || !wire.ServerFrame.bufferHasIdentifier(buffer)) {
    throw new ProtocolError('this is not an Orrery server');
  }
  const frame = wire.ServerFrame.getRootAsServerFrame(buffer);
  const as = <T>(table: T): T => {
    if (frame.message(table) === null) throw new ProtocolError('a frame has no message');
    return table;
  };
  switch (frame.messageType()) {
    case wire.ServerMessage.Welcome:
      return { kind: 'welcome', welcome: readWelcome(as(new wire.Welcome())) };
    case wire.ServerMessage.Goodbye:
      return readGoodbye(as(new wire.Goodbye()));
    case wire.ServerMessage.Pong:
      return readPong(as(new wire.Pong()));
    case wire.ServerMessage.Snapshot:
      return { kind: 'snapshot', snapshot: readSnapshot(as(new wire.Snapshot())) };
    case wire.ServerMessage.Block:
      return { kind: 'block', block: openPlain(as(new wire.Block())) };
    case wire.ServerMessage.PackedBlock:
      return {
        kind: 'block',
        block: openPacked(as(new wire.PackedBlock()).bytesArray() ?? new Uint8Array()),
      };
    case wire.ServerMessage.Admitted:
      return readAdmitted(as(new wire.Admitted()));
    case wire.ServerMessage.Answers:
      return readAnswers(as(new wire.Answers()));
    case wire.ServerMessage.Event:
      return readEvent(as(new wire.Event()));
    case wire.ServerMessage.AssetPiece:
      return { kind: 'piece', piece: readPiece(as(new wire.AssetPiece())) };
    case wire.ServerMessage.Prediction:
      return { kind: 'prediction', prediction: readPrediction(as(new wire.Prediction())) };
    case wire.ServerMessage.Waiting:
      return readWaiting(as(new wire.Waiting()));
    default:
      return { kind: 'unknown' };
  }
}

function readPrediction(table: wire.Prediction): PredictionMessage {
  return {
    tick: table.tick(),
    inputTick: table.inputTick(),
    owned: table.ownedArray() ?? new Uint8Array(),
    scenery: table.sceneryArray() ?? new Uint8Array(),
  };
}

function readFields(
  table: wire.ComponentSchema | wire.StructSchema,
  tally: { items: number },
): Field[] {
  const fields = listOf(table.fieldsLength(), 256, (index) => table.fields(index)).map(
    (field): Field => {
      const enumerators = listOf(field.enumeratorsLength(), 256, (index) =>
        field.enumerators(index),
      );
      tally.items = checkLimit(tally.items + 1 + enumerators.length, 65_536, 'items in a schema');
      const named = new Map(enumerators.map((entry) => [entry.name() ?? '', entry.value()]));
      const values = [...named.values()];
      return {
        name: field.name() ?? '',
        kind: VALUE_KINDS.at(field.kind()) ?? 'signed',
        step: field.step(),
        enumerators: new Map(
          [...named]
            .filter(([, value], at) => values.indexOf(value) === at)
            .map(([name, value]) => [value, name]),
        ),
        named,
      };
    },
  );
  // Names that make no object, such as `a[0]` beside `a.length`, must fail now and not at first use.
  toFields(fields, new Words(fields.length));
  return fields;
}

function readWelcome(table: wire.Welcome): Welcome {
  const tally = { items: 0 };
  const components = listOf(table.componentsLength(), 4096, (index) => table.components(index));
  const structs = listOf(table.structsLength(), 1024, (index) => table.structs(index));
  const extent = table.extent();
  return {
    version: table.version(),
    epoch: table.epoch(),
    application: table.application() ?? '',
    applicationVersion: table.applicationVersion() ?? '',
    scene: table.scene() ?? '',
    tickRate: Math.max(1, table.tickRate()),
    ticksPerSnapshot: Math.max(1, table.ticksPerSnapshot()),
    components: components.map((entry, index): Component => ({
      index,
      name: entry.name() ?? '',
      fields: readFields(entry, tally),
      buffer: entry.buffer(),
      enableable: entry.enableable(),
      singleton: entry.singleton(),
      rotation: entry.rotation(),
      part: entry.part(),
    })),
    structs: structs.map((entry, index): Struct => {
      const fields = readFields(entry, tally);
      const given = entry.defaultsLength();
      const defaults = fields.map((_, at) => (at < given && entry.defaults(at)) || 0n);
      return { index, name: entry.name() ?? '', use: USES.at(entry.use()), fields, defaults };
    }),
    maxView: table.maxView(),
    extent: {
      minX: extent?.minX() ?? 0,
      minZ: extent?.minZ() ?? 0,
      maxX: extent?.maxX() ?? 0,
      maxZ: extent?.maxZ() ?? 0,
    },
    durable: table.durable(),
    predictor: table.predictor() ?? '',
    prediction: table.predictionArray()?.slice(),
    assets: listOf(table.assetsLength(), 4096, (index) => table.assets(index)).map((asset) => ({
      name: asset.name() ?? '',
      sha256: asset.sha256() ?? '',
      size: Number(asset.size()),
      subScene: asset.subScene() ?? '',
    })),
  };
}

function readGoodbye(table: wire.Goodbye): ServerMessage {
  const reason = (wire.Reason[table.reason()] as keyof typeof wire.Reason | undefined) ?? 'Other';
  if (reason === 'Moved') return readMoved(table.destination());
  return { kind: 'goodbye', reason, detail: table.detail() ?? '' };
}

function readText(text: string | null, limit: number): string {
  checkLimit(text?.length ?? 0, limit, 'characters in a string');
  return text ?? '';
}

function readMoved(table: wire.Destination | null): ServerMessage {
  if (!table?.world()) throw new ProtocolError('the server sent it on with no world');
  const destination = {
    world: readText(table.world(), 256),
    ticket: readText(table.ticket(), 64),
    host: readText(table.host(), 256),
    port: table.port(),
    httpPort: table.httpPort(),
    url: readText(table.url(), 256),
  };
  return { kind: 'moved', destination };
}

function readWaiting(table: wire.Waiting): ServerMessage {
  const code = readText(table.code(), 64);
  return { kind: 'waiting', waiting: { waiting: table.waiting(), needed: table.needed(), code } };
}

function readPong(table: wire.Pong): ServerMessage {
  return { kind: 'pong', token: Number(table.token()) };
}

function readSnapshot(table: wire.Snapshot): Snapshot {
  return {
    tick: Number(table.tick()),
    blocks: table.blocks(),
    lag: Number(table.lag()),
    echo: table.echo(),
    viewsSerial: table.viewsSerial(),
    dropped: listOf(table.droppedLength(), (table.bb?.capacity() ?? 0) / 8, (at) =>
      table.dropped(at),
    ),
    missedDeaths: listOf(table.missedDeathsLength(), MAX_MISSED_DEATHS, (at) =>
      table.missedDeaths(at),
    ),
    inputTick: Number(table.inputTick()),
    inputLead: table.inputLead(),
    durableTick: Number(table.durableTick()),
    paused: table.paused(),
    leastLag: Number(table.leastLag()),
    tightestInput: Number(table.tightestInput()),
    tightestLead: table.tightestLead(),
  };
}

function readAdmitted(table: wire.Admitted): ServerMessage {
  const lastCommand = Number(table.lastCommand());
  return {
    kind: 'admitted',
    admitted: { entity: table.entity(), resume: table.resume() ?? '', lastCommand },
  };
}

function readAnswers(table: wire.Answers): ServerMessage {
  const answers = listOf(table.answersLength(), MAX_VALUES, (index) => table.answers(index)).map(
    (answer): Answer => ({
      sequence: Number(answer.sequence()),
      outcome: (['accepted', 'rejected', 'duplicate'] as const).at(answer.outcome()) ?? 'rejected',
      tick: Number(answer.tick()),
      entity: answer.entity(),
      reason: answer.reason() ?? '',
    }),
  );
  return { kind: 'answers', answers };
}

function readEvent(table: wire.Event): ServerMessage {
  const value = table.value();
  if (!value) throw new ProtocolError('an event has no value');
  const words = listOf(value.wordsLength(), 256, (index) => value.words(index));
  return { kind: 'event', tick: Number(table.tick()), value: { type: value.type(), words } };
}

function readPiece(table: wire.AssetPiece): AssetPiece {
  return {
    sha256: table.sha256() ?? '',
    unknown: table.unknown(),
    offset: Number(table.offset()),
    bytes: table.bytesArray() ?? new Uint8Array(),
    last: table.last(),
  };
}
