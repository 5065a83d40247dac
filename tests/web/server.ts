// Runs a server as a user would, on free ports of the loopback address.
import assert from 'node:assert/strict';
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';

import type { Fields } from '@orrery/client';

export const ADMIN_TOKEN = 'the-token-that-writes';
export const READ_TOKEN = 'the-token-that-reads';
export const TOKENS = { ORRERY_ADMIN_TOKEN: ADMIN_TOKEN, ORRERY_READ_TOKEN: READ_TOKEN };
/** On a busy machine, drawing 200,000 cubes in software takes a good part of this. */
export const PATIENCE_MS = 120_000;

/** Waits for the condition to give something that is true, and returns that. */
export async function until<T>(
  what: string,
  condition: () => T | Promise<T>,
): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(20)) {
    const result = await condition();
    if (result) return result;
  }
  throw new Error(`gave up waiting for ${what}`);
}

export class Server {
  port = 0;
  httpPort = 0;
  log = '';
  private process?: ChildProcess;

  constructor(
    private readonly command: string[],
    private readonly environment: Record<string, string> = TOKENS,
  ) {}

  get url(): string {
    return `http://127.0.0.1:${this.httpPort}/`;
  }

  /** After a stop, it takes the same ports again. */
  async start(): Promise<this> {
    const [program, ...flags] = this.command;
    const ports = ['--threads', '1', '--port', `${this.port}`, '--http-port', `${this.httpPort}`];
    const child = spawn(`${process.env.ORRERY_BIN}/${program}`, [...flags, ...ports], {
      env: this.environment,
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    this.process = child;
    this.log = '';
    child.stderr.on('data', (text) => (this.log += String(text)));
    const found = await until('the server to listen', () => {
      assert.equal(child.exitCode, null, this.log);
      return /clients on 127.0.0.1:(\d+), and for HTTP on https?:..127.0.0.1:(\d+)\s/.exec(
        this.log,
      );
    });
    [this.port, this.httpPort] = [Number(found[1]), Number(found[2])];
    return this;
  }

  async stop(): Promise<void> {
    const child = this.process;
    this.process = undefined;
    if (!child) return;
    if (child.exitCode === null && child.kill()) await once(child, 'exit');
    assert.equal(child.exitCode, 0, this.log);
  }

  /** While it hangs, its connections stay open and it answers nothing. */
  async hang(during: () => Promise<void>): Promise<void> {
    this.process?.kill('SIGSTOP');
    await during().finally(() => this.process?.kill('SIGCONT'));
  }

  /** Waits for it to end by itself, and gives its exit code. */
  async exit(): Promise<number | null> {
    const child = this.process;
    await until('the server to exit', () => child?.exitCode !== null);
    this.process = undefined;
    return child?.exitCode ?? null;
  }

  /** Ends it with no chance to save anything. */
  async crash(): Promise<void> {
    const child = this.process;
    this.process = undefined;
    if (child?.kill('SIGKILL')) await once(child, 'exit');
  }

  async ask<T = Fields>(method: string, path: string, body?: object): Promise<T> {
    const headers = { Authorization: `Bearer ${ADMIN_TOKEN}` };
    const response = await fetch(`${this.url}api/${path}`, {
      method,
      headers,
      body: body && JSON.stringify(body),
    });
    const text = await response.text();
    assert.ok(response.ok, text);
    return JSON.parse(text) as T;
  }

  async tick(): Promise<number> {
    return (await this.ask<{ tick: number }>('GET', 'status')).tick;
  }

  async create(components: object): Promise<string> {
    return (await this.ask<{ id: string }>('POST', 'entities', components)).id;
  }

  async entity(id: string): Promise<Record<string, Fields | undefined>> {
    return this.ask('GET', `entities/${id}`);
  }

  /** The ids of the first few entities that a search finds. */
  async find(query: string): Promise<string[]> {
    const { entities } = await this.ask<{ entities: { id: string }[] }>('GET', `entities?${query}`);
    return entities.map(({ id }) => id);
  }
}

/** Gives the body a server, and stops it afterwards. */
export async function withServer(
  server: Server | string[],
  body: (server: Server) => Promise<void>,
): Promise<void> {
  const own = server instanceof Server ? server : new Server(server);
  try {
    await body(await own.start());
  } finally {
    await own.stop();
  }
}

export async function withFolder(body: (folder: string) => Promise<void>): Promise<void> {
  const folder = mkdtempSync(`${tmpdir()}/orrery-`);
  await body(folder).finally(() => rmSync(folder, { recursive: true }));
}

/** Makes a certificate for the loopback address, and gives its file and its key's. */
export function makeCertificate(folder: string): [cert: string, key: string] {
  const [cert, key] = [`${folder}/cert`, `${folder}/key`];
  const flags = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test';
  const name = ['-addext', 'subjectAltName=IP:127.0.0.1'];
  execFileSync('openssl', [...flags.split(' '), ...name, '-out', cert, '-keyout', key], {
    stdio: 'ignore',
  });
  return [cert, key];
}
