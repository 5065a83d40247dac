// A shooter's controls and camera, for any world whose input has an x, a z, a yaw and a pitch.
import type { Fields, Struct } from '@orrery/client';
import { Ray, Vector3 } from 'three';

import { DIRECTIONS, isForControl } from './keyboard';
import type { Held } from './messages';
import type { Stage } from './scene/stage';

/** Metres above the player's Position. */
export const EYE_HEIGHT = 0.6;
/** From the eye, in metres: to the right, up and back. */
const SHOULDER = new Vector3(1.3, 0.6, 4);
/** A camera that a wall is in the way of stays this far in front of it. */
const WALL_GAP = 0.3;
const RADIANS_PER_PIXEL = 0.0022;
const RADIANS_PER_SECOND = 2;
const MAX_PITCH = 1.55;
const CLICK_PIXELS = 4;
export const RANGE = 100;

/** The input's field for each key and mouse button. */
const BUTTONS: Record<string, string | undefined> = {
  Space: 'jump',
  Mouse0: 'fire',
  KeyF: 'fire',
  Mouse2: 'grenade',
  KeyG: 'grenade',
};

export const hasField = (input: Struct, name: string): boolean =>
  input.fields.some((field) => field.name === name);

export const takesAim = (input: Struct): boolean =>
  hasField(input, 'yaw') && hasField(input, 'pitch');

/** Says about once a tick what the player holds, and at once what it presses, until it is stopped. */
export class Aiming {
  /** On the screen, with y up, and no longer than 1. */
  stick = [0, 0];
  /** In radians. At 0 and 0 it looks along +z, and yaw turns that towards +x. */
  yaw = 0;
  pitch = 0;
  overShoulder = false;
  /** The browser would not lock the pointer, so a drag looks and a click fires. */
  refused = false;
  /** It is kept where the aim meets something. */
  crosshair?: HTMLElement;
  /** From the eye, as of the last frame. */
  readonly ray = new Ray();

  private readonly held = new Set<string>();
  private readonly listening = new AbortController();
  private readonly timer: ReturnType<typeof setInterval>;
  private drag?: { x: number; y: number; pixels: number };
  private turnedAt = performance.now();

  constructor(
    readonly input: Struct,
    tickRate: number,
    private readonly stage: Stage,
    private readonly send: (held: Held) => void,
  ) {
    const { signal } = this.listening;
    const { canvas } = stage;
    addEventListener('keydown', (event) => this.pressKey(event), { signal });
    addEventListener('keyup', (event) => this.held.delete(event.code), { signal });
    addEventListener('blur', () => this.held.clear(), { signal });
    // A second button that goes down or up makes no pointer event of its own.
    canvas.addEventListener('mousedown', (event) => this.pressButton(event), { signal });
    addEventListener('mouseup', ({ button }) => this.held.delete(`Mouse${button}`), { signal });
    canvas.addEventListener('contextmenu', (event) => event.preventDefault(), { signal });
    canvas.addEventListener('pointerdown', (event) => this.startDrag(event), { signal });
    addEventListener('pointermove', (event) => this.move(event), { signal });
    addEventListener('pointerup', (event) => this.endDrag(event), { signal });
    addEventListener('pointercancel', () => (this.drag = undefined), { signal });
    this.timer = setInterval(() => {
      this.turnByKeys();
      this.tell(false);
    }, 1000 / tickRate);
    stage.rig.setSteered(true);
    stage.steer = () => this.placeCamera();
    stage.pacer.request();
    // The press of Play may be too long ago to count, which is no refusal.
    void this.lock();
  }

  get locked(): boolean {
    return document.pointerLockElement === this.stage.canvas;
  }

  /** Takes radians, to the right and up. */
  turn(right: number, up: number): void {
    const yaw = this.yaw - right;
    this.yaw = Math.atan2(Math.sin(yaw), Math.cos(yaw));
    this.pitch = Math.max(-MAX_PITCH, Math.min(MAX_PITCH, this.pitch + up));
    this.stage.pacer.request();
  }

  stop(): void {
    this.listening.abort();
    clearInterval(this.timer);
    if (this.locked) document.exitPointerLock();
    this.stage.steer = undefined;
    this.stage.rig.setSteered(false);
  }

  private tell(pressed: boolean): void {
    const { yaw, pitch } = this;
    const [right, ahead] = this.sum('Key', this.stick);
    const length = Math.max(1, Math.hypot(right, ahead));
    const fields: Fields = {
      x: (ahead * Math.sin(yaw) - right * Math.cos(yaw)) / length,
      z: (ahead * Math.cos(yaw) + right * Math.sin(yaw)) / length,
      yaw,
      pitch,
    };
    for (const { name, kind } of this.input.fields) {
      if (kind === 'bool' && Object.values(BUTTONS).includes(name))
        fields[name] = [...this.held].some((code) => BUTTONS[code] === name);
    }
    this.send({ inputs: { [this.input.name]: fields }, seen: this.stage.seenTick(), pressed });
  }

  /** Of the directions of the held keys whose codes begin so. */
  private sum(prefix: string, start = [0, 0]): number[] {
    const keys = [...this.held].filter((code) => code.startsWith(prefix));
    return start.map((first, axis) =>
      keys.reduce((sum, code) => sum + (DIRECTIONS[code]?.[axis] ?? 0), first),
    );
  }

  private press(code: string): void {
    if (this.held.has(code)) return;
    this.held.add(code);
    this.tell(true);
  }

  private pressKey(event: KeyboardEvent): void {
    const { code, ctrlKey, metaKey, altKey, target } = event;
    if (!(DIRECTIONS[code] ?? BUTTONS[code]) || isForControl(event)) return;
    if (ctrlKey || metaKey || altKey || document.querySelector('dialog[open]')) return;
    // Space would press the button that has the focus.
    if (target instanceof HTMLButtonElement) target.blur();
    event.preventDefault();
    this.press(code);
  }

  private pressButton({ button }: MouseEvent): void {
    if (this.locked || button === 2) this.press(`Mouse${button}`);
  }

  private async lock(): Promise<boolean> {
    try {
      await this.stage.canvas.requestPointerLock();
      return true;
    } catch {
      return false;
    }
  }

  private startDrag({ x, y, button, pointerType }: PointerEvent): void {
    if (this.locked || button !== 0) return;
    this.drag = { x, y, pixels: 0 };
    if (pointerType !== 'mouse') this.refused = true;
    else void this.lock().then((locked) => (this.refused = !locked));
  }

  private move({ x, y, movementX, movementY, target }: PointerEvent): void {
    const { drag } = this;
    if (this.locked) {
      this.turn(RADIANS_PER_PIXEL * movementX, -RADIANS_PER_PIXEL * movementY);
    } else if (drag && target === this.stage.canvas) {
      this.turn(2 * RADIANS_PER_PIXEL * (x - drag.x), 2 * RADIANS_PER_PIXEL * (drag.y - y));
      this.drag = { x, y, pixels: drag.pixels + Math.hypot(x - drag.x, y - drag.y) };
    }
  }

  private endDrag({ target, pointerType }: PointerEvent): void {
    const onCanvas = target === this.stage.canvas;
    if (onCanvas && this.refused && this.drag && this.drag.pixels <= CLICK_PIXELS) {
      this.press('Mouse0');
      this.held.delete('Mouse0');
    }
    // Another finger may have let go of the stick.
    if (onCanvas || pointerType === 'mouse') this.drag = undefined;
  }

  private turnByKeys(): void {
    const now = performance.now();
    const angle = (RADIANS_PER_SECOND * Math.min(100, now - this.turnedAt)) / 1000;
    const [right, up] = this.sum('Arrow');
    this.turnedAt = now;
    if (right !== 0 || up !== 0) this.turn(angle * right, (angle * up) / 2);
  }

  private placeCamera(): void {
    const { stage, ray } = this;
    const { camera } = stage.rig;
    this.turnByKeys();
    const position = stage.playerPosition();
    if (position) ray.origin.copy(position).y += EYE_HEIGHT;
    camera.rotation.set(this.pitch, this.yaw + Math.PI, 0, 'YXZ');
    ray.direction.set(0, 0, -1).applyQuaternion(camera.quaternion);
    camera.position.copy(ray.origin);
    stage.rig.controls.target.copy(ray.origin).add(ray.direction);
    let [x, y] = [0, 0];
    if (this.overShoulder) {
      const arm = new Ray(
        ray.origin,
        SHOULDER.clone().applyQuaternion(camera.quaternion).normalize(),
      );
      arm.at(Math.max(0, Math.min(SHOULDER.length(), stage.cast(arm) - WALL_GAP)), camera.position);
      stage.rig.settle();
      ({ x, y } = ray.at(Math.min(RANGE, stage.cast(ray)), new Vector3()).project(camera));
    }
    if (this.crosshair) this.crosshair.style.translate = `${50 * x}vw ${-50 * y}vh`;
  }
}
