// The worker's side of the page: it keeps the replica and the instances current, whatever the page
// is doing, and tells the page the latest whenever that is ready for more.
import {
  type Changes,
  Client,
  type Fields,
  type Inputs,
  type Player,
  ProtocolError,
  type Replica,
  type Transport,
  type View,
  type Welcome,
} from '@orrery/client';

import { buffersOf, type Picture } from '../instances';
import type { Greeting, News, Order, Report } from '../messages';
import { Models } from './models';
import { Placer } from './placer';

/** A glide outlasts the wait for the next snapshot, so that one a little late leaves no pause. */
const GLIDE_SNAPSHOTS = 1.5;
const MAX_GLIDE_SECONDS = 0.6;

const LISTEN_MS = 500;
/** A ping goes out each second, so by now two have had no answer. */
const SILENT_LISTENS = 5;

export class Watcher {
  private client: Client;
  private readonly models = new Models(
    (news, transfer) => this.post(news, transfer),
    () => this.tell(),
  );
  private readonly placer = new Placer((form, asset) => this.models.ask(form, asset));
  private readonly clockOffset: number;
  private serial = 0;
  private views: View[] = [];
  private selected?: bigint;
  /** Once it has been admitted. */
  private player?: Player;
  private leaving = false;
  /** What the page last said that the player holds, and the timer that sends it. */
  private steering?: { inputs: Inputs; timer: ReturnType<typeof setInterval> };
  /** The server ends the connection of a player that leaves, which is no trouble to report. */
  private hasLeft = false;
  private trouble?: Report['trouble'];
  private heard = { bytes: 0, listens: 0 };
  private lastTick = 0;
  private movingUntil = 0;

  /** The page has not taken the last report. */
  private waiting = false;
  private outdated = false;
  private welcomeTold?: Welcome;
  private spare: Picture = {};

  constructor(
    private readonly transport: Transport,
    private readonly greeting: Omit<Greeting, 'address'>,
    private readonly post: (news: News, transfer?: ArrayBuffer[]) => void,
  ) {
    this.clockOffset = performance.timeOrigin - greeting.timeOrigin;
    this.client = this.connect(greeting.token);
    setInterval(() => this.listen(), LISTEN_MS);
  }

  obey(order: Order): void {
    switch (order.kind) {
      case 'next':
        Object.assign(this.spare, order.spare);
        this.waiting = false;
        if (this.outdated) this.tell();
        return;
      case 'look':
        this.serial = order.serial;
        this.views = order.views;
        return this.client.setViews(order.views);
      case 'select':
        this.selected = order.id;
        return this.tell();
      case 'connect':
        return this.reconnect(order.token);
      case 'join':
        return void this.join(() => this.client.join(order.payload), 'Could not join');
      case 'resume':
        return void this.join(
          () => this.client.resume(order.token),
          'Could not get your player back',
          order.token,
        );
      case 'input':
        return this.steer(order.inputs);
      case 'command':
        return void this.command(order.name, order.fields);
      case 'leave':
        return this.leave();
    }
  }

  private reconnect(token: string): void {
    const old = this.client;
    [this.player, this.trouble, this.leaving] = [undefined, undefined, false];
    this.client = this.connect(token);
    old.close();
    this.tell();
  }

  private connect(token: string): Client {
    const { name, world } = this.greeting;
    const client: Client = new Client(this.transport, {
      name,
      token,
      world,
      views: this.views,
      onState: (_, error) => client === this.client && this.noteState(error),
      onWelcome: () => this.models.greet(client),
      onAdmitted: (player) => {
        this.player = player;
        this.post({ kind: 'resumeToken', token: player.resumeToken, valid: !this.leaving });
      },
      onSnapshot: (replica, changes) => this.show(replica, changes),
    });
    return client;
  }

  private async join(ask: () => Promise<Player>, failure: string, token?: string): Promise<void> {
    if (this.client.player) return;
    const { client } = this;
    const admission = ask();
    this.tell();
    try {
      await admission;
    } catch (error) {
      if (token) this.dropToken(token, error);
      if (client.state !== 'closed') this.notify(`${failure}: ${(error as Error).message}`);
    }
    this.tell();
  }

  /** The input clock runs here, so that the page's slow frames do not make input late. */
  private steer(inputs: Inputs): void {
    const { player, welcome } = this.client;
    if (!player || !welcome) return;
    player.paceInput(inputs);
    const timer = this.steering?.timer ?? setInterval(() => this.pace(), 1000 / welcome.tickRate);
    this.steering = { inputs, timer };
  }

  private pace(): void {
    const { player } = this.client;
    if (player?.connected && this.steering) {
      player.paceInput(this.steering.inputs);
    } else {
      // The next connection may take other inputs.
      clearInterval(this.steering?.timer);
      this.steering = undefined;
    }
  }

  private leave(): void {
    const { player } = this.client;
    if (!player || this.leaving) return;
    this.leaving = true;
    player.leave();
    this.dropToken(player.resumeToken);
    this.tell();
  }

  /** A join token that was refused says nothing about the player, who waits for a better one. */
  private dropToken(token: string, error?: unknown): void {
    const kept = error instanceof ProtocolError && ['Unauthorised', 'Other'].includes(error.reason);
    if (!kept) this.post({ kind: 'resumeToken', token, valid: false });
  }

  /** It counts turns and not seconds, because a long decode here is no silence of the server's. */
  private listen(): void {
    const { bytesReceived: bytes } = this.client.statistics;
    const listens = bytes === this.heard.bytes ? this.heard.listens + 1 : 0;
    this.heard = { bytes, listens };
    this.tell();
  }

  private async command(name: string, fields: Fields): Promise<void> {
    try {
      const answer = await this.client.player?.command(name, fields);
      if (answer?.outcome === 'rejected') this.notify(`${name}: ${answer.reason}`);
    } catch (error) {
      this.notify(`${name}: ${(error as Error).message}`);
    }
  }

  private notify(text: string): void {
    this.post({ kind: 'notice', text });
  }

  private noteState(error?: ProtocolError): void {
    const { player } = this;
    const ended = !this.client.player;
    this.hasLeft = this.leaving && ended;
    this.trouble =
      error && !this.hasLeft ? { reason: error.reason, message: error.message } : undefined;
    this.heard.listens = 0;
    if (player && ended && !this.leaving) {
      this.dropToken(player.resumeToken, error);
      this.notify(`You are no longer playing: ${error?.message}`);
    }
    if (ended) [this.player, this.leaving] = [undefined, false];
    this.tell();
  }

  private show(replica: Replica, changes: Changes): void {
    const { ticksPerSnapshot = 1, tickRate = 1 } = this.client.welcome ?? {};
    const ticks = Math.max(
      ticksPerSnapshot << (this.views.at(0)?.tier ?? 0),
      replica.tick - this.lastTick,
    );
    this.lastTick = replica.tick;
    const now = (performance.now() + this.clockOffset) / 1000;
    const seconds = Math.min(MAX_GLIDE_SECONDS, (GLIDE_SNAPSHOTS * ticks) / tickRate);
    if (this.placer.update(replica, changes, { now, seconds, ticks }))
      this.movingUntil = now + seconds;
    this.tell();
  }

  private tell(): void {
    this.outdated = this.waiting;
    if (this.waiting) return;
    this.waiting = true;
    const welcome = this.client.welcome === this.welcomeTold ? undefined : this.client.welcome;
    this.welcomeTold = this.client.welcome;
    const picture = this.placer.takePicture(this.spare);
    const { movingUntil } = this;
    const report = this.report();
    this.post({ kind: 'report', report, welcome, picture, movingUntil }, buffersOf(picture));
  }

  private report(): Report {
    const { state, inStep, statistics, replica, player } = this.client;
    const lineOf = (id?: bigint): Fields | undefined => replica?.find(id ?? 0n)?.toObject();
    return {
      state: this.hasLeft && state === 'reconnecting' ? 'connected' : state,
      trouble: this.trouble,
      silent: state === 'connected' && this.heard.listens >= SILENT_LISTENS,
      tick: this.lastTick,
      size: replica?.size ?? 0,
      inStepWith: inStep ? this.serial : undefined,
      ...statistics,
      bytes: [...(replica?.bytes ?? [])],
      ...this.models.report(),
      selected: lineOf(this.selected),
      player: player && { id: player.entity, leaving: this.leaving, entity: lineOf(player.entity) },
    };
  }
}
