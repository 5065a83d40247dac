// The package's public surface. `tcp`, which only Node has, is in '@orrery/client/node'.
export type { EntityCallbacks } from './change_report';
export { Client, type ClientOptions, type ConnectionState, type Statistics } from './client';
export type { Entity } from './entity';
export { ProtocolError } from './error';
export { withLatency } from './latency';
export type { Inputs, Player, SentInput } from './player';
export {
  fetchPredictor,
  loadPredictor,
  type PredictedEntity,
  type PredictionStatus,
  type Predictor,
} from './predictor';
export type { Replica } from './replica';
export type { Changes } from './roster';
export type { MatchOptions, Waiting } from './route';
export {
  type Component,
  type Extent,
  type Field,
  type PublicAsset,
  type Struct,
  type View,
  type Welcome,
  WHOLE_WORLD,
} from './schema';
export type { Answer } from './server_messages';
export type { Service } from './service';
export type { GameEvent } from './session';
export {
  type Destination,
  type Link,
  type LinkListener,
  onwardUrl,
  type Transport,
  webSocket,
} from './transport';
export { type Fields, getPath, type Scalar, setPath, type Value } from './values';
