// What a server says of its world in the handshake. Find things in it by name.

export const VALUE_KINDS = [
  'bool',
  'signed',
  'unsigned',
  'float32',
  'float64',
  'entity',
  'text',
] as const;
export const USES = ['join', 'input', 'command', 'serviceCommand', 'event'] as const;
/** Main, team and owner. */
export const PART_COUNT = 3;
export const MAIN_PART = 0;

export interface Field {
  /** A path, such as `points[1].x`, for `getPath` and `setPath`. */
  name: string;
  kind: (typeof VALUE_KINDS)[number];
  step: number;
  /** A value that has several names has the first here. */
  enumerators: Map<bigint, string>;
  /** @internal The value of every name. */
  named?: Map<string, bigint>;
}

export interface Component {
  /** Its position in the schema. */
  index: number;
  name: string;
  fields: Field[];
  buffer: boolean;
  enableable: boolean;
  singleton: boolean;
  /** @internal */
  rotation: boolean;
  /** @internal */
  part: number;
}

export interface Struct {
  /** @internal */
  index: number;
  name: string;
  /** Nothing for a use that is newer than this client. */
  use: (typeof USES)[number] | undefined;
  fields: Field[];
  /** @internal */
  defaults: bigint[];
}

/** Metres. */
export interface Extent {
  minX: number;
  minZ: number;
  maxX: number;
  maxZ: number;
}

/** A file that the scene marks as public, for `Client.fetchAsset`. */
export interface PublicAsset {
  name: string;
  sha256: string;
  size: number;
  /** Only if the world has several files of this name: the sub-scene that declares this one. */
  subScene: string;
}

export interface Welcome {
  version: number;
  epoch: bigint;
  application: string;
  applicationVersion: string;
  scene: string;
  tickRate: number;
  ticksPerSnapshot: number;
  components: Component[];
  structs: Struct[];
  maxView: number;
  extent: Extent;
  durable: boolean;
  assets: PublicAsset[];
  /** The name of the world's predictor. It is empty if the world has no predicted systems. */
  predictor?: string;
  /** @internal What that starts from. */
  prediction?: Uint8Array;
}

/** A rectangle on the ground, in metres. */
export interface View {
  x: number;
  z: number;
  width: number;
  depth: number;
  follow?: bigint;
  /** 0 to 3: changes come at every snapshot, or at every 2nd, 4th or 8th. */
  tier?: number;
  /** None means all. */
  components?: string[];
}

export const WHOLE_WORLD: View = { x: 0, z: 0, width: Infinity, depth: Infinity };
