// The page's shortcuts, and which keys belong to a control instead.
import type { Viewer } from './viewer';

/** On the screen, with y up. They go by place, so they are the same keys in any layout. */
export const DIRECTIONS: Record<string, [number, number] | undefined> = {
  KeyW: [0, 1],
  ArrowUp: [0, 1],
  KeyS: [0, -1],
  ArrowDown: [0, -1],
  KeyA: [-1, 0],
  ArrowLeft: [-1, 0],
  KeyD: [1, 0],
  ArrowRight: [1, 0],
};
const ORBITS: Record<string, [turn: number, tilt: number] | undefined> = {
  KeyQ: [-1, 0],
  KeyE: [1, 0],
  PageUp: [0, -1],
  PageDown: [0, 1],
};
const ZOOMS: Record<string, number | undefined> = { '+': 0.85, '=': 0.85, '-': 1 / 0.85 };
const PAN_STEP = 0.04;
const ORBIT_STEP = 0.06;

/** A box takes every key, and a slider only those that move it. */
export function isForControl({ target, key }: KeyboardEvent): boolean {
  if (target instanceof HTMLInputElement && target.type === 'range')
    return /^(Arrow|Page|Home|End)/.test(key);
  return target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
}

function moveCamera(viewer: Viewer, { code, key }: KeyboardEvent): boolean {
  if (viewer.aiming) return false;
  const { rig } = viewer.stage;
  const direction = viewer.steering ? undefined : DIRECTIONS[code];
  const [orbit, zoom] = [ORBITS[code], ZOOMS[key]];
  if (direction) {
    viewer.follow(undefined);
    rig.pan(PAN_STEP * direction[0], PAN_STEP * direction[1]);
  } else if (orbit) rig.orbit(ORBIT_STEP * orbit[0], ORBIT_STEP * orbit[1]);
  else if (zoom) rig.zoom(zoom);
  else return false;
  viewer.director.yield();
  return true;
}

function act(viewer: Viewer, { key }: KeyboardEvent): boolean {
  if (key === 'Escape') viewer.deselect();
  else if (key.toLowerCase() === 'l' && viewer.showsNetcode) viewer.nextLatency();
  else if (key.toLowerCase() === 'v' && viewer.aiming)
    viewer.setOverShoulder(!viewer.aiming.overShoulder);
  else if (viewer.aiming) return false;
  else if (key === 'Home') void viewer.frameAll();
  else if (key.toLowerCase() === 't') viewer.setTopDown(!viewer.stage.rig.topDown);
  else if (key.toLowerCase() === 'f') viewer.toggleFollow();
  else return false;
  return true;
}

export function bindShortcuts(viewer: Viewer, undo: () => void): void {
  addEventListener('keydown', (event) => {
    if (isForControl(event) || event.altKey || document.querySelector('dialog[open]')) return;
    if (event.ctrlKey || event.metaKey) {
      if (event.key.toLowerCase() !== 'z' || event.shiftKey) return;
      event.preventDefault();
      if (!event.repeat) undo();
    } else if ((!event.repeat && act(viewer, event)) || moveCamera(viewer, event)) {
      event.preventDefault();
    }
  });
}
