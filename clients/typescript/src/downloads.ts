// The public assets that a client is fetching. They outlast a connection, because a hash names the
// same bytes on the next.
import { sha256 as hashing } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';

import { fetchAsset } from './client_messages.js';
import { ProtocolError } from './error.js';
import type { Welcome } from './schema.js';
import type { AssetPiece } from './server_messages.js';

const MAX_OPEN_FETCHES = 16;

interface Download {
  bytes: Uint8Array<ArrayBuffer>;
  filled: number;
  /** Of what has come. Web Crypto cannot hash in pieces, and pages from plain HTTP lack it. */
  hash: ReturnType<typeof hashing.create>;
  asked: boolean;
  waiters: { resolve(bytes: Uint8Array<ArrayBuffer>): void; reject(error: Error): void }[];
}

export class Downloads {
  private readonly byHash = new Map<string, Download>();
  /** Both while there is a connection. */
  private server?: { welcome: Welcome; send(frame: Uint8Array): void };
  /** Those that are asked for while there is none. */
  private early: { start(): void; reject(error: Error): void }[] = [];

  constructor(private readonly maxBytes: number) {}

  fetch(sha256: string): Promise<Uint8Array<ArrayBuffer>> {
    return new Promise((resolve, reject) => {
      const start = (): void => {
        try {
          (this.byHash.get(sha256) ?? this.begin(sha256)).waiters.push({ resolve, reject });
          this.ask();
        } catch (error) {
          reject(error as Error);
        }
      };
      if (this.server) start();
      else this.early.push({ start, reject });
    });
  }

  connect(welcome: Welcome, send: (frame: Uint8Array) => void): void {
    this.server = { welcome, send };
    for (const [sha256, download] of this.byHash) {
      download.asked = false;
      if (!welcome.assets.some((asset) => asset.sha256 === sha256))
        this.fail(sha256, notListed(sha256));
    }
    for (const each of this.early.splice(0)) each.start();
    this.ask();
  }

  disconnect(): void {
    this.server = undefined;
  }

  /** Throws ProtocolError if it is not what was asked for. */
  add({ sha256, unknown, offset, bytes, last }: AssetPiece): void {
    const download = this.byHash.get(sha256);
    if (!download?.asked)
      throw new ProtocolError('a piece came of an asset that was not asked for');
    const missing = download.bytes.length - download.filled;
    const fits = bytes.length <= missing && (bytes.length > 0 || missing === 0);
    if (unknown || offset !== download.filled || !fits)
      throw new ProtocolError('a piece does not fit the asset that the server listed');
    download.bytes.set(bytes, offset);
    download.hash.update(bytes);
    download.filled += bytes.length;
    if (!last) return;
    download.asked = false;
    if (download.filled === download.bytes.length) this.finish(sha256, download);
    this.ask();
  }

  end(error: Error): void {
    for (const each of this.early.splice(0)) each.reject(error);
    for (const sha256 of this.byHash.keys()) this.fail(sha256, error);
  }

  private begin(sha256: string): Download {
    const size = this.server?.welcome.assets.find((asset) => asset.sha256 === sha256)?.size;
    if (size === undefined) throw notListed(sha256);
    const room = [...this.byHash.values()].reduce(
      (left, { bytes }) => left - bytes.length,
      this.maxBytes,
    );
    if (size > room)
      throw new RangeError(`the asset has ${size} bytes, and maxMemory leaves ${room}`);
    const bytes = new Uint8Array(size);
    const download = { bytes, filled: 0, hash: hashing.create(), asked: false, waiters: [] };
    this.byHash.set(sha256, download);
    return download;
  }

  /** The oldest have the requests, so those that are open are always among them. */
  private ask(): void {
    for (const [sha256, download] of [...this.byHash].slice(0, MAX_OPEN_FETCHES)) {
      if (!download.asked) this.server?.send(fetchAsset(sha256, download.filled));
      download.asked = true;
    }
  }

  private finish(sha256: string, { bytes, hash, waiters }: Download): void {
    if (bytesToHex(hash.digest()) !== sha256)
      return this.fail(sha256, new ProtocolError('the bytes of an asset do not have its hash'));
    this.byHash.delete(sha256);
    waiters.forEach((waiter, at) => waiter.resolve(at === 0 ? bytes : bytes.slice()));
  }

  private fail(sha256: string, error: Error): void {
    for (const waiter of this.byHash.get(sha256)?.waiters ?? []) waiter.reject(error);
    this.byHash.delete(sha256);
  }
}

const notListed = (sha256: string): Error =>
  new RangeError(`no public asset has the hash '${sha256.slice(0, 64)}'`);
