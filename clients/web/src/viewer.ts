// The page's state: it joins the worker to the 3D view. The panels read it, and call it to act.
import type { Extent, Fields, Welcome } from '@orrery/client';

import { Aiming, takesAim } from './aiming';
import type { Api, Rectangle } from './api';
import { Drawings } from './drawings';
import { buffersOf } from './instances';
import {
  type Display,
  type Greeting,
  type Held,
  LATENCIES,
  type News,
  NO_REPORT,
  type Order,
  PLAIN_DISPLAY,
} from './messages';
import { SavedPlayer } from './saved_player';
import { Director } from './scene/director';
import type { Stage } from './scene/stage';
import { addressOf, remember, type Seat, type Settings } from './settings';
import { Effects } from './skirmish/effects';
import { groundStruct, Steering } from './steering';
import { Traffic, TRAFFIC_INTERVAL_MS } from './traffic';

const VIEW_INTERVAL_MS = 200;
const NOTICE_MS = 6000;
const CLICK_PIXELS = 4;
const PLAYING_RANGE = 24;
/** With this many entities in view it asks for every 2nd snapshot, and then for every 4th. */
const TIER_THRESHOLDS = [40_000, 150_000];

/** Nothing if a side has no bound. */
export function extentOf({ min_x, min_z, max_x, max_z }: Rectangle): Extent | undefined {
  if (min_x === null || min_z === null || max_x === null || max_z === null) return undefined;
  return { minX: min_x, minZ: min_z, maxX: max_x, maxZ: max_z };
}

export class Viewer {
  readonly worker = new Worker('worker.js', { type: 'module' });
  /** Its last letters tell this page from others in the list of clients. */
  readonly name = `web viewer ${Math.random().toString(36).slice(2, 6)}`;
  readonly director: Director;
  readonly drawings: Drawings;
  readonly effects: Effects;
  readonly seat: Seat;
  /** The join token. */
  token: string;
  /** Of the present connection, or of the last. */
  welcome?: Welcome;
  report = NO_REPORT;
  readonly traffic = new Traffic();
  notice?: { text: string; kind: 'error' | 'info' };
  selected?: bigint;
  /** While there is a player that takes it. */
  steering?: Steering | Aiming;
  display = PLAIN_DISPLAY;
  /** A plain click sends the command, for those who have no Shift key. */
  commanding = false;
  /** Once the world's name is known. */
  savedPlayer?: SavedPlayer;
  /** Called when the panels should be drawn again. */
  onChange = (): void => {};

  private world = '';
  private paused = false;
  private viewSent = '';
  private viewSerial = 0;
  private tier = 0;
  private tierChosenAt = 0;
  private noticeTimer?: ReturnType<typeof setTimeout>;

  constructor(
    readonly stage: Stage,
    private readonly api: Api,
    { token, world, seat }: Settings,
  ) {
    const { timeOrigin } = performance;
    const { name } = this;
    const greeting: Greeting = { address: location.href, name, token, world, seat, timeOrigin };
    this.seat = seat;
    this.token = token;
    this.director = new Director(stage);
    this.drawings = new Drawings(stage, api);
    this.effects = new Effects(stage, () => {
      const { own } = this.report.match ?? {};
      return own && own.respawn === undefined ? this.aiming : undefined;
    });
    this.worker.postMessage(greeting);
    this.worker.onmessage = ({ data }: MessageEvent<News>) => this.hear(data);
    this.worker.onerror = ({ message }) =>
      this.notify(`The viewer has failed: ${message || 'its worker did not load'}`);
    setInterval(() => this.sendView(), VIEW_INTERVAL_MS);
    setInterval(
      () => this.traffic.sample(this.welcome, this.report, performance.now()),
      TRAFFIC_INTERVAL_MS,
    );

    let pressed: MouseEvent | undefined;
    stage.canvas.addEventListener('pointerdown', (event) => (pressed = event));
    stage.canvas.addEventListener('click', (event) => {
      if (this.aiming) return;
      if (pressed && Math.hypot(event.x - pressed.x, event.y - pressed.y) <= CLICK_PIXELS)
        this.click(event);
    });
  }

  /** It has all that the camera sees, at one tick. */
  get inStep(): boolean {
    return this.report.inStepWith === this.viewSerial;
  }

  /** The entity of this page's player. */
  get own(): bigint | undefined {
    return this.report.player?.id || undefined;
  }

  /** While the player has a shooter's controls. */
  get aiming(): Aiming | undefined {
    return this.steering instanceof Aiming ? this.steering : undefined;
  }

  /** Latency and prediction are shown to the players of a shooter, or of a world that predicts. */
  get showsNetcode(): boolean {
    return !!this.own && (!!this.aiming || !!this.welcome?.predictor);
  }

  setDisplay(change: Partial<Display>): void {
    this.display = { ...this.display, ...change };
    this.order({ kind: 'display', display: this.display });
    this.onChange();
  }

  /** With latency come the ghosts, which show what prediction hides. */
  setLatency(latency: number): void {
    this.setDisplay({ latency, ghosts: latency > 0 });
  }

  nextLatency(): void {
    this.setLatency(LATENCIES[(LATENCIES.indexOf(this.display.latency) + 1) % LATENCIES.length]);
  }

  setOverShoulder(on: boolean): void {
    if (!this.aiming) return;
    this.aiming.overShoulder = on;
    this.setDisplay({ inside: !on });
    this.stage.pacer.request();
  }

  /** Takes what only `/api/status` says. Once it knows the world, it gets this tab's player back. */
  noteStatus(world: string, paused: boolean): void {
    this.paused = paused;
    // An answer about the world that it has left may have been on its way.
    if (world === this.world || world !== (this.api.world || world)) return;
    this.world = world;
    this.savedPlayer = new SavedPlayer(world);
    this.resume(this.savedPlayer.own);
  }

  /** Connects afresh, with a new join token or the same. */
  connect(token = this.token): void {
    if (this.token && !token) this.savedPlayer?.forget(this.savedPlayer.own);
    remember('token', (this.token = token));
    this.order({ kind: 'connect', token });
    this.resume(this.savedPlayer?.own ?? '');
  }

  select(id: bigint | undefined): void {
    this.selected = id;
    this.order({ kind: 'select', id });
    this.onChange();
  }

  /** It also lets go of what the camera follows. A player's camera goes back to the player. */
  deselect(): void {
    if (this.director.following !== this.own) this.follow(this.own);
    this.select(undefined);
  }

  /** With no id, the camera is let go. */
  follow(id: bigint | undefined): void {
    this.director.follow(id, id === this.own ? PLAYING_RANGE : undefined);
    this.onChange();
  }

  /** Follows the selection, or else the player, or lets go if it does so already. */
  toggleFollow(): void {
    const id = this.selected ?? this.own;
    this.follow(this.director.following === id ? undefined : id);
  }

  setTopDown(topDown: boolean): void {
    this.stage.rig.setTopDown(topDown);
    this.director.refit();
    this.onChange();
  }

  /** The world may have grown or moved since the page connected, so it asks where that is now. */
  async frameAll(): Promise<void> {
    const ask = async (token: string): Promise<Extent | undefined> => {
      type Answer = { extent: Rectangle | null };
      const { extent } = await this.api.request<Answer>('GET', 'extent', undefined, token);
      return extent ? extentOf(extent) : undefined;
    };
    const extent = await ask(this.api.token || this.token)
      .catch(() => ask(this.token))
      .catch(() => this.welcome?.extent);
    this.director.frameAll(extent);
    this.sendView();
    this.onChange();
  }

  join(payload: Fields): void {
    this.notify('');
    this.order({ kind: 'join', payload });
  }

  resume(token: string): void {
    if (token) this.order({ kind: 'resume', token });
  }

  leave(): void {
    this.order({ kind: 'leave' });
  }

  notify(text: string, kind: 'error' | 'info' = 'error'): void {
    this.notice = text ? { text, kind } : undefined;
    clearTimeout(this.noticeTimer);
    if (text) this.noticeTimer = setTimeout(() => this.notify(''), NOTICE_MS);
    this.onChange();
  }

  private order(order: Order, transfer: ArrayBuffer[] = []): void {
    this.worker.postMessage(order, transfer);
  }

  private hear(news: News): void {
    if (news.kind === 'notice') return this.notify(news.text);
    if (news.kind === 'moved') return this.enterWorld(news.world);
    if (news.kind === 'elsewhere') return this.giveWay(news);
    if (news.kind === 'model') {
      this.stage.crowd.setModel(news.form, news.asset, news.model);
      this.stage.predicted.setModel(news.form, news.asset, news.model);
      return this.stage.pacer.request();
    }
    if (news.kind === 'prediction') {
      const spare = this.stage.showPrediction(news);
      return this.order({ kind: 'nextPrediction', spare }, buffersOf(spare));
    }
    if (news.kind === 'resumeToken')
      return news.valid ? this.savedPlayer?.keep(news.token) : this.savedPlayer?.forget(news.token);
    this.drawings.pace(news.report.tick, () => this.show(news));
    const spare = this.stage.takeSpare();
    this.order({ kind: 'next', spare }, buffersOf(spare));
  }

  /** Reloading the page then gets the player back there. */
  private enterWorld(world: string): void {
    this.api.world = this.world = world;
    this.savedPlayer = new SavedPlayer(world);
    history.replaceState(null, '', location.pathname + (world && addressOf(world)));
    this.follow(undefined);
    this.select(undefined);
  }

  /** The join token goes along, as it would in a client's next Hello. The admin token stays. */
  private giveWay({ page, world, ticket, resume }: Extract<News, { kind: 'elsewhere' }>): void {
    const queue = ticket || resume ? this.seat.queue : '';
    const given = Object.entries({ world, ticket, resume, queue, token: this.token });
    const parts = given.flatMap(([key, text]) =>
      text ? `${key}=${encodeURIComponent(text)}` : [],
    );
    location.assign(`${page}#${parts.join('&')}`);
  }

  private show(news: Extract<News, { kind: 'report' }>): void {
    this.stage.show(news.picture, news.movingUntil, news.interval);
    const [last, lastOwn] = [this.report, this.own];
    const { state, player, selected, size } = (this.report = news.report);
    if (news.welcome) this.greet(news.welcome);
    if (this.own !== lastOwn || news.report.moves !== last.moves) this.play(lastOwn);
    if (size > 0) this.director.notePicture(this.inStep && !news.report.fetching);
    const { hits } = this.effects;
    for (const event of news.report.match ? news.events : []) this.effects.show(event, this.own);
    if (
      state !== last.state ||
      hits !== this.effects.hits ||
      news.report.undrawn.count !== last.undrawn.count ||
      selected?.id !== last.selected?.id ||
      player?.leaving !== last.player?.leaving
    )
      this.onChange();
  }

  /** The camera stays where it is across a restart of the same scene. */
  private greet(welcome: Welcome): void {
    const known = this.welcome?.scene === welcome.scene;
    this.welcome = welcome;
    if (known) return;
    this.select(undefined);
    this.director.frameAll(welcome.extent);
    this.sendView();
  }

  private play(lastOwn: bigint | undefined): void {
    const { own, welcome } = this;
    const input = groundStruct(welcome, 'input');
    this.steering?.stop();
    this.steering = undefined;
    this.commanding = false;
    if (own && welcome && input) {
      const send = (held: Held): void => this.order({ kind: 'input', held });
      this.steering = new (takesAim(input) ? Aiming : Steering)(
        input,
        welcome.tickRate,
        this.stage,
        send,
      );
    }
    this.setDisplay({ ...PLAIN_DISPLAY, inside: !!this.aiming });
    if (own || this.director.following === lastOwn) this.follow(own);
  }

  /** A change fetches everything again, so it leaves a fifth of slack, and waits out a pause. */
  private chooseTier(): void {
    const { size, tick } = this.report;
    const passed = TIER_THRESHOLDS.filter((count, at) => size > count * (at < this.tier ? 0.8 : 1));
    // The server rewinds a shot as if its player had every snapshot.
    if (tick !== this.tierChosenAt) this.tier = this.aiming ? 0 : passed.length;
    this.tierChosenAt = tick;
  }

  private sendView(): void {
    const { welcome, report } = this;
    if (!welcome) return;
    this.chooseTier();
    const views = [{ ...this.stage.rig.view(welcome.maxView), tier: this.tier }];
    // The camera can only go to what the page has, so the server is asked to keep these in view.
    const followed = [
      ...new Set([this.selected, this.director.following, report.player?.id]),
    ].filter((id) => !!id);
    const key = JSON.stringify([views, followed.map(String)]);
    if (key === this.viewSent) return;
    this.viewSent = key;
    views.push(...followed.map((follow) => ({ ...views[0], width: 1, depth: 1, follow })));
    this.order({ kind: 'look', serial: ++this.viewSerial, views });
  }

  private click(event: MouseEvent): void {
    const command = groundStruct(this.welcome, 'command');
    if (!(event.shiftKey || this.commanding) || !this.own || !command) {
      // The first click of two may have closed a panel, and the second was not meant for the world.
      if (event.detail <= 1) this.select(this.stage.pick(event));
      return;
    }
    const { x, z } = this.stage.groundAt(event);
    this.order({ kind: 'command', name: command.name, fields: { x, z } });
    if (this.paused) this.notify(`${command.name} waits until the world resumes.`, 'info');
  }
}
