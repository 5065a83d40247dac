// The page's state: it joins the client to the 3D view. The panels read it, and call it to act.
import {
  type Changes,
  Client,
  type Fields,
  type Replica,
  webSocket,
  type Welcome,
} from '@orrery/client';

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
  readonly client: Client;
  readonly traffic = new Traffic();
  /** Why the last connection ended. */
  trouble = '';
  notice = '';
  selected?: bigint;
  /** Called when the panels should be drawn again. */
  onChange = (): void => {};

  /** The scene that the camera was set up for. It stays where it is across a restart. */
  private scene?: string;
  private survey?: 'ground' | 'frame';
  private surveyBy = 0;
  private viewSent = '';
  private tier = 0;
  private tierChosenAt = 0;
  private noticeTimer?: ReturnType<typeof setTimeout>;
  private stopSteering?: () => void;

  constructor(
    readonly stage: Stage,
    canvas: HTMLCanvasElement,
    { token, world }: Settings,
  ) {
    this.client = new Client(webSocket(location.href), {
      name: 'web viewer',
      token,
      world,
      views: [],
      onState: (_, error) => this.noteState(error),
      onWelcome: (welcome) => this.welcome(welcome),
      onSnapshot: (replica, changes) => this.show(replica, changes),
    });
    setInterval(() => this.sendView(), VIEW_INTERVAL_MS);
    setInterval(
      () => this.traffic.sample(this.client.session, performance.now()),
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

  select(id: bigint | undefined): void {
    this.selected = id;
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
    if (this.client.welcome) this.stage.frameExtent(this.client.welcome.extent);
    this.survey = 'frame';
    this.surveyBy = performance.now() + SURVEY_PATIENCE_MS;
    this.sendView();
  }

  async join(payload: Fields): Promise<void> {
    try {
      const player = await this.client.join(payload);
      if (this.client.welcome)
        this.stopSteering = steer(player, this.client.welcome, this.stage.rig);
      this.stage.rig.lookAt(this.stage.rig.controls.target, Math.min(this.stage.rig.range, 24));
      this.follow(player.entity);
    } catch (error) {
      this.notify(`Could not join: ${(error as Error).message}`);
    }
  }

  leave(): void {
    this.endPlay();
    this.client.player?.leave();
  }

  notify(notice: string): void {
    this.notice = notice;
    clearTimeout(this.noticeTimer);
    if (notice) this.noticeTimer = setTimeout(() => this.notify(''), NOTICE_MS);
    this.onChange();
  }

  private endPlay(): void {
    this.stopSteering?.();
    this.stopSteering = undefined;
    this.follow(undefined);
  }

  private noteState(error?: Error): void {
    this.trouble = error?.message ?? '';
    if (this.stopSteering && !this.client.player) {
      this.endPlay();
      this.notify(`You are no longer playing: ${this.trouble}`);
    }
    this.onChange();
  }

  private welcome(welcome: Welcome): void {
    document.title = `${welcome.scene} · Orrery`;
    if (this.scene === welcome.scene) return;
    this.scene = welcome.scene;
    this.select(undefined);
    this.frameAll();
  }

  private show(replica: Replica, changes: Changes): void {
    const { ticksPerSnapshot = 1, tickRate = 1 } = this.client.welcome ?? {};
    this.stage.show(replica, changes, ticksPerSnapshot << this.tier, tickRate);
    // A slow page may never have all of a large world at one tick.
    const ready = this.client.session?.inStep === true || performance.now() > this.surveyBy;
    if (this.survey && ready && this.stage.crowd.size > 0) {
      this.stage.survey(this.survey === 'frame');
      this.survey = undefined;
    }
  }

  /** A change fetches everything again, so it leaves a fifth of slack, and waits out a pause. */
  private chooseTier({ size, tick }: Replica): void {
    const passed = TIER_THRESHOLDS.filter((count, at) => size > count * (at < this.tier ? 0.8 : 1));
    if (tick !== this.tierChosenAt) this.tier = passed.length;
    this.tierChosenAt = tick;
  }

  private sendView(): void {
    const { welcome, replica, player } = this.client;
    if (!welcome || !replica) return;
    this.chooseTier(replica);
    const views = [{ ...this.stage.rig.view(welcome.maxView), tier: this.tier }];
    // The camera can only go to what the page has, so the server is asked to keep these in view.
    const followed = [...new Set([this.selected, this.stage.following, player?.entity])].filter(
      (id) => !!id,
    );
    const key = JSON.stringify([views, followed.map(String)]);
    if (key === this.viewSent) return;
    this.viewSent = key;
    this.client.setViews([
      ...views,
      ...followed.map((follow) => ({ ...views[0], width: 1, depth: 1, follow })),
    ]);
  }

  private click(event: MouseEvent): void {
    const { player, welcome } = this.client;
    const command = groundStruct(welcome, 'command');
    if (!event.shiftKey || !player || !command) return this.select(this.stage.pick(event)?.id);
    const { x, z } = this.stage.groundAt(event);
    player.command(command.name, { x, z }).then(
      (answer) => answer.outcome === 'rejected' && this.notify(`${command.name}: ${answer.reason}`),
      (error: Error) => this.notify(`${command.name}: ${error.message}`),
    );
  }
}
