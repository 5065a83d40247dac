// The worker's side of the page: it keeps the replica and the instances current, whatever the page
// is doing, and tells the page the latest whenever that is ready for more.
import {
  type Changes,
  Client,
  type Fields,
  type Replica,
  type Transport,
  type Welcome,
} from '@orrery/client';

import { buffersOf, type Picture } from '../instances';
import type { Greeting, News, Order, Report } from '../messages';
import { Placer } from './placer';

/** A glide outlasts the wait for the next snapshot, so that one a little late leaves no pause. */
const GLIDE_SNAPSHOTS = 1.5;
const MAX_GLIDE_SECONDS = 0.6;

export class Watcher {
  readonly client: Client;
  private readonly placer = new Placer();
  private readonly clockOffset: number;
  private serial = 0;
  private tier = 0;
  private selected?: bigint;
  private playing = false;
  private trouble = '';
  private lastTick = 0;
  private movingUntil = 0;

  /** The page has not taken the last report. */
  private waiting = false;
  private outdated = false;
  private welcomeTold?: Welcome;
  private spare: Picture = {};

  constructor(
    transport: Transport,
    { token, world, timeOrigin }: Omit<Greeting, 'address'>,
    private readonly post: (news: News, transfer?: ArrayBuffer[]) => void,
  ) {
    this.clockOffset = performance.timeOrigin - timeOrigin;
    this.client = new Client(transport, {
      name: 'web viewer',
      token,
      world,
      views: [],
      onState: (_, error) => this.noteState(error),
      onSnapshot: (replica, changes) => this.show(replica, changes),
    });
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
        this.tier = order.views[0].tier ?? 0;
        return this.client.setViews(order.views);
      case 'select':
        this.selected = order.id;
        return this.tell();
      case 'join':
        return void this.join(order.payload);
      case 'input':
        return this.client.player?.input(order.inputs);
      case 'command':
        return void this.command(order.name, order.fields);
      case 'leave':
        this.playing = false;
        return this.client.player?.leave();
    }
  }

  private async join(payload: Fields): Promise<void> {
    try {
      await this.client.join(payload);
      this.playing = true;
    } catch (error) {
      this.notify(`Could not join: ${(error as Error).message}`);
    }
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

  private noteState(error?: Error): void {
    this.trouble = error?.message ?? '';
    if (this.playing && !this.client.player) {
      this.playing = false;
      this.notify(`You are no longer playing: ${this.trouble}`);
    }
    this.tell();
  }

  private show(replica: Replica, changes: Changes): void {
    const { ticksPerSnapshot = 1, tickRate = 1 } = this.client.welcome ?? {};
    const ticks = Math.max(ticksPerSnapshot << this.tier, replica.tick - this.lastTick);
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
      state,
      trouble: this.trouble,
      tick: replica?.tick ?? 0,
      size: replica?.size ?? 0,
      inStepWith: inStep ? this.serial : undefined,
      ...statistics,
      bytes: [...(replica?.bytes ?? [])],
      selected: lineOf(this.selected),
      player: player && { id: player.entity, entity: lineOf(player.entity) },
    };
  }
}
