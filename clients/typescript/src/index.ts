// The package's public surface. `tcp`, which only Node has, is in '@orrery/client/node'.
export type { EntityCallbacks } from './change_report.js';
export { Client, type ClientOptions, type ConnectionState, type Statistics } from './client.js';
export type { Entity } from './entity.js';
export { ProtocolError } from './error.js';
export { withLatency } from './latency.js';
export type { Inputs, Player, SentInput } from './player.js';
export {
  fetchPredictor,
  loadPredictor,
  type PredictedEntity,
  type PredictionStatus,
  type Predictor,
} from './predictor.js';
export type { Replica } from './replica.js';
export type { Changes } from './roster.js';
export type { MatchOptions, Waiting } from './route.js';
export {
  type Component,
  type Extent,
  type Field,
  type PublicAsset,
  type Struct,
  type View,
  type Welcome,
  WHOLE_WORLD,
} from './schema.js';
export type { Answer } from './server_messages.js';
export type { Service } from './service.js';
export type { GameEvent } from './session.js';
export {
  type Destination,
  type Link,
  type LinkListener,
  onwardUrl,
  type Transport,
  webSocket,
} from './transport.js';
export * as typed from './typed.js';
export { type Fields, getPath, type Scalar, setPath, type Value } from './values.js';
