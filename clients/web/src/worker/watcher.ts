// The worker's side of the page: it keeps the replica and the instances current, whatever the page
// is doing, and tells the page the latest whenever that is ready for more.
import {
  type Changes,
  Client,
  type Destination,
  type Fields,
  type GameEvent,
  type Player,
  type Predictor,
  ProtocolError,
  type Replica,
  type Transport,
  type View,
  type Welcome,
  withLatency,
} from '@orrery/client';

import { buffersOf, type Picture } from '../instances';
import type { Greeting, News, Order, Report } from '../messages';
import { matchOf } from '../skirmish/match';
import { InputSender } from './input_sender';
import { Models } from './models';
import { keptToOwnServer } from './own_server';
import { PredictorLoader } from './predictor_loader';
import { Presenter } from './presenter';

/** A page that is held up gets no more than this many events with its next report. */
const MAX_EVENTS = 256;
const LISTEN_MS = 500;
/** A ping goes out each second, so by now two have had no answer. */
const SILENT_LISTENS = 5;

export class Watcher {
  private client: Client;
  private readonly models = new Models(
    (news, transfer) => this.post(news, transfer),
    () => this.tell(),
  );
  private readonly presenter: Presenter;
  private world: string;
  /** What the address asked for, until the server has admitted it. */
  private seat?: Greeting['seat'];
  private serial = 0;
  private views: View[] = [];
  private selected?: bigint;
  /** Once it has been admitted. */
  private player?: Player;
  private leaving = false;
  private readonly input = new InputSender(
    () => this.client,
    () => this.tellPrediction(),
  );
  private readonly loader: PredictorLoader;
  /** The one that the client has been given. */
  private predictor?: Predictor;
  /** Whether the page has yet to take the last prediction, and whether that had anything to draw. */
  private readonly predicting = { waiting: false, shown: false, spare: {} as Picture };
  private readonly events: GameEvent[] = [];
  /** A connection ends for a player that leaves, and for a new predictor. That is no trouble. */
  private untroubled = false;
  private expected = false;
  private trouble?: Report['trouble'];
  private heard = { bytes: 0, listens: 0 };

  /** The page has not taken the last report. */
  private waiting = false;
  private outdated = false;
  private welcomeTold?: Welcome;
  private spare: Picture = {};

  constructor(
    private readonly transport: Transport,
    private readonly greeting: Greeting,
    private readonly post: (news: News, transfer?: ArrayBuffer[]) => void,
  ) {
    const clockOffset = performance.timeOrigin - greeting.timeOrigin;
    this.presenter = new Presenter((form, asset) => this.models.ask(form, asset), clockOffset);
    this.loader = new PredictorLoader(greeting.address, greeting.world);
    [this.world, this.seat] = [greeting.world, greeting.seat];
    this.client = this.connect(greeting.token);
    this.takeSeat();
    setInterval(() => this.listen(), LISTEN_MS);
  }

  obey(order: Order): void {
    switch (order.kind) {
      case 'next':
        Object.assign(this.spare, order.spare);
        this.waiting = false;
        if (this.outdated) this.tell();
        return;
      case 'nextPrediction':
        Object.assign(this.predicting.spare, order.spare);
        this.predicting.waiting = false;
        return;
      case 'display':
        this.presenter.display = order.display;
        return this.tell();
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
        return this.input.take(order.held);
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
    this.takeSeat();
    this.tell();
  }

  private connect(token: string): Client {
    const { name, address } = this.greeting;
    const { world, seat } = this;
    const own = keptToOwnServer(this.transport, address, (page, to) => this.giveWay(page, to));
    const transport = withLatency(own, () => this.presenter.display.latency);
    const { queue, isPrivate, code, ticket, resume } = seat ?? {};
    const client: Client = new Client(transport, {
      name,
      token,
      world,
      ...(ticket || resume ? { ticket } : { queue, isPrivate, code }),
      views: this.views,
      predictor: this.predictor,
      onState: (_, error) => client === this.client && this.noteState(error),
      onWaiting: () => this.tell(),
      onWelcome: () => {
        this.noteWorld(client);
        this.models.greet(client);
      },
      onAdmitted: (player) => {
        [this.player, this.seat] = [player, undefined];
        this.post({ kind: 'resumeToken', token: player.resumeToken, valid: !this.leaving });
        void this.predict();
      },
      onSnapshot: (replica, changes) => this.show(replica, changes),
      onEvent: (event) => this.hear(event),
    });
    return client;
  }

  /** A seat does not wait for a form to be filled in, so it joins with the world's defaults. */
  private takeSeat(): void {
    const { queue, ticket, resume } = this.seat ?? {};
    if (resume && !ticket) this.obey({ kind: 'resume', token: resume });
    else if (queue || ticket) this.obey({ kind: 'join', payload: {} });
  }

  private noteWorld({ world }: Client): void {
    if (world === this.world) return;
    this.world = this.loader.world = world;
    this.selected = undefined;
    this.post({ kind: 'moved', world });
  }

  private giveWay(page: string, { world, ticket }: Destination): void {
    const resume = ticket ? '' : (this.client.player?.resumeToken ?? '');
    this.post({ kind: 'elsewhere', page, world, ticket, resume });
  }

  private async join(ask: () => Promise<Player>, failure: string, token?: string): Promise<void> {
    if (this.client.welcome?.predictor) await this.predict();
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

  /** A client has to connect again for a predictor, so this waits out a join that is under way. */
  private async predict(): Promise<void> {
    const { client, loader } = this;
    if (!client.welcome?.predictor) return;
    await loader.load(client.welcome);
    const { predictor } = loader;
    const joining = client.player && !client.player.connected;
    if (!predictor || predictor === this.predictor || joining || client !== this.client) return;
    this.predictor = predictor;
    this.expected = true;
    client.predictWith(predictor);
    this.expected = false;
  }

  private get running(): Predictor | undefined {
    return this.client.player?.connected ? this.loader.running : undefined;
  }

  private tellPrediction(): void {
    const { running, predicting } = this;
    if (predicting.waiting || (!running && !predicting.shown)) return;
    const news = this.presenter.takePrediction(this.client, running, predicting.spare);
    if (!news) return;
    [predicting.waiting, predicting.shown] = [true, !!running];
    this.post(news, buffersOf(news.picture));
  }

  private hear(event: GameEvent): void {
    if (this.events.length < MAX_EVENTS) this.events.push(event);
    // The rest come with a snapshot, but the player's own should not wait for one.
    if (this.running) this.tell();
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
    this.untroubled = this.expected || (this.leaving && ended);
    this.trouble =
      error && !this.untroubled ? { reason: error.reason, message: error.message } : undefined;
    this.heard.listens = 0;
    if (player && ended && !this.leaving) {
      this.dropToken(player.resumeToken, error);
      if (this.client.finished === undefined)
        this.notify(`You are no longer playing: ${error?.message}`);
    }
    if (ended) [this.player, this.leaving] = [undefined, false];
    this.tell();
  }

  private show(replica: Replica, changes: Changes): void {
    this.presenter.update(this.client, replica, changes, this.views.at(0)?.tier ?? 0);
    if (!this.running) this.tellPrediction();
    this.tell();
  }

  private tell(): void {
    this.outdated = this.waiting;
    if (this.waiting) return;
    this.waiting = true;
    const welcome = this.client.welcome === this.welcomeTold ? undefined : this.client.welcome;
    this.welcomeTold = this.client.welcome;
    const drawing = this.presenter.takePicture(this.client, this.running, this.spare);
    const [report, events] = [this.report(), this.events.splice(0)];
    this.post({ kind: 'report', report, welcome, events, ...drawing }, buffersOf(drawing.picture));
  }

  private report(): Report {
    const { state, inStep, statistics, replica, player } = this.client;
    const lineOf = (id?: bigint): Fields | undefined => replica?.find(id ?? 0n)?.toObject();
    return {
      state: this.untroubled && state === 'reconnecting' ? 'connected' : state,
      trouble: this.trouble,
      silent: state === 'connected' && this.heard.listens >= SILENT_LISTENS,
      tick: this.presenter.tick,
      size: replica?.size ?? 0,
      inStepWith: inStep ? this.serial : undefined,
      ...statistics,
      bytes: [...(replica?.bytes ?? [])],
      ...this.models.report(),
      selected: lineOf(this.selected),
      player: player && { id: player.entity, leaving: this.leaving, entity: lineOf(player.entity) },
      prediction: player && this.loader.report(),
      match: matchOf(this.client),
      waiting: this.client.waiting,
      finished: this.client.finished,
      moves: this.client.moves,
    };
  }
}
