// The page's state: it joins the worker to the 3D view. The panels read it, and call it to act.
import type { Fields, Welcome } from '@orrery/client';

import { buffersOf } from './instances';
import { type Greeting, type News, NO_REPORT, type Order } from './messages';
import type { Stage } from './scene/stage';
import type { Settings } from './settings';
import { groundStruct, steer } from './steering';
import { Traffic, TRAFFIC_INTERVAL_MS } from './traffic';

const VIEW_INTERVAL_MS = 200;
const NOTICE_MS = 6000;
const SURVEY_PATIENCE_MS = 10_000;
const CLICK_PIXELS = 4;
/** With this many entities in view it asks for every 2nd snapshot, and then for every 4th. */
const TIER_THRESHOLDS = [40_000, 150_000];

export class Viewer {
  readonly worker = new Worker('worker.js', { type: 'module' });
  /** Of the present connection, or of the last. */
  welcome?: Welcome;
  report = NO_REPORT;
  readonly traffic = new Traffic();
  notice = '';
  selected?: bigint;
  /** Called when the panels should be drawn again. */
  onChange = (): void => {};

  private survey?: 'ground' | 'frame';
  private surveyBy = 0;
  private viewSent = '';
  private viewSerial = 0;
  private tier = 0;
  private tierChosenAt = 0;
  private noticeTimer?: ReturnType<typeof setTimeout>;
  private stopSteering?: () => void;

  constructor(
    readonly stage: Stage,
    canvas: HTMLCanvasElement,
    { token, world }: Settings,
  ) {
    const { timeOrigin } = performance;
    const greeting: Greeting = { address: location.href, token, world, timeOrigin };
    this.worker.postMessage(greeting);
    this.worker.onmessage = ({ data }: MessageEvent<News>) => this.hear(data);
    this.worker.onerror = ({ message }) =>
      this.notify(`The viewer has failed: ${message || 'its worker did not load'}`);
    setInterval(() => this.sendView(), VIEW_INTERVAL_MS);
    setInterval(
      () => this.traffic.sample(this.welcome, this.report, performance.now()),
      TRAFFIC_INTERVAL_MS,
    );
    stage.rig.controls.addEventListener('start', () => (this.survey &&= 'ground'));

    let pressed: MouseEvent | undefined;
    canvas.addEventListener('pointerdown', (event) => (pressed = event));
    canvas.addEventListener('click', (event) => {
      if (pressed && Math.hypot(event.x - pressed.x, event.y - pressed.y) <= CLICK_PIXELS)
        this.click(event);
    });
  }

  /** It has all that the camera sees, at one tick. */
  get inStep(): boolean {
    return this.report.inStepWith === this.viewSerial;
  }

  select(id: bigint | undefined): void {
    this.selected = id;
    this.order({ kind: 'select', id });
    this.onChange();
  }

  /** With no id, the camera is let go. */
  follow(id: bigint | undefined): void {
    this.stage.following = id;
    if (id !== undefined) this.stage.closeIn(id);
    this.onChange();
  }

  setTopDown(topDown: boolean): void {
    this.stage.rig.setTopDown(topDown);
    this.onChange();
  }

  frameAll(): void {
    this.follow(undefined);
    if (this.welcome) this.stage.frameExtent(this.welcome.extent);
    this.survey = 'frame';
    this.surveyBy = performance.now() + SURVEY_PATIENCE_MS;
    this.sendView();
  }

  join(payload: Fields): void {
    this.order({ kind: 'join', payload });
  }

  leave(): void {
    this.order({ kind: 'leave' });
  }

  notify(notice: string): void {
    this.notice = notice;
    clearTimeout(this.noticeTimer);
    if (notice) this.noticeTimer = setTimeout(() => this.notify(''), NOTICE_MS);
    this.onChange();
  }

  private order(order: Order, transfer: ArrayBuffer[] = []): void {
    this.worker.postMessage(order, transfer);
  }

  private hear(news: News): void {
    if (news.kind === 'notice') return this.notify(news.text);
    const spare = this.stage.show(news.picture, news.movingUntil);
    this.order({ kind: 'next', spare }, buffersOf(spare));

    const last = this.report;
    const { state, player, selected } = (this.report = news.report);
    if (news.welcome) this.greet(news.welcome);
    if ((player?.id ?? 0n) !== (last.player?.id ?? 0n)) this.play(player?.id);
    if (state !== last.state || selected?.id !== last.selected?.id) this.onChange();

    // A slow page may never have all of a large world at one tick.
    const ready = this.inStep || performance.now() > this.surveyBy;
    if (this.survey && ready && this.report.size > 0 && this.stage.crowd.size > 0) {
      this.stage.survey(this.survey === 'frame');
      this.survey = undefined;
    }
  }

  /** The camera stays where it is across a restart of the same scene. */
  private greet(welcome: Welcome): void {
    const known = this.welcome?.scene === welcome.scene;
    this.welcome = welcome;
    if (known) return;
    document.title = `${welcome.scene} · Orrery`;
    this.select(undefined);
    this.frameAll();
  }

  /** With no id, it stops. */
  private play(id: bigint | undefined): void {
    const { rig } = this.stage;
    this.stopSteering?.();
    this.stopSteering = undefined;
    if (!id || !this.welcome) return this.follow(undefined);
    this.stopSteering = steer(this.welcome, rig, (inputs) => this.order({ kind: 'input', inputs }));
    rig.lookAt(rig.controls.target, Math.min(rig.range, 24));
    this.follow(id);
  }

  /** A change fetches everything again, so it leaves a fifth of slack, and waits out a pause. */
  private chooseTier(): void {
    const { size, tick } = this.report;
    const passed = TIER_THRESHOLDS.filter((count, at) => size > count * (at < this.tier ? 0.8 : 1));
    if (tick !== this.tierChosenAt) this.tier = passed.length;
    this.tierChosenAt = tick;
  }

  private sendView(): void {
    const { welcome, report } = this;
    if (!welcome) return;
    this.chooseTier();
    const views = [{ ...this.stage.rig.view(welcome.maxView), tier: this.tier }];
    // The camera can only go to what the page has, so the server is asked to keep these in view.
    const followed = [...new Set([this.selected, this.stage.following, report.player?.id])].filter(
      (id) => !!id,
    );
    const key = JSON.stringify([views, followed.map(String)]);
    if (key === this.viewSent) return;
    this.viewSent = key;
    views.push(...followed.map((follow) => ({ ...views[0], width: 1, depth: 1, follow })));
    this.order({ kind: 'look', serial: ++this.viewSerial, views });
  }

  private click(event: MouseEvent): void {
    const command = groundStruct(this.welcome, 'command');
    if (!event.shiftKey || !this.report.player || !command)
      return this.select(this.stage.pick(event));
    const { x, z } = this.stage.groundAt(event);
    this.order({ kind: 'command', name: command.name, fields: { x, z } });
  }
}
