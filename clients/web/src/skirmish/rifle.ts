// The rifle in the hands of the page's own player. It is only for show: shots leave from the eye.
import { BoxGeometry, Color, Group, Mesh, MeshBasicMaterial, Vector3 } from 'three';

import type { Aiming } from '../aiming';
import type { Stage } from '../scene/stage';

/** From the eye, in metres: to the right, up and back. */
export const MUZZLE = new Vector3(0.24, -0.2, -0.95);
const RECOIL = { metres: 0.05, ms: 120 };
/** Shrunk towards the eye it looks the same from there, and reaches into no wall. */
const SHRUNK = 0.4;
/** For the faces of a box, in the order of its materials. */
const SHADES = [0.5, 0.5, 1, 0.3, 0.35, 0.35];
/** Each is a box: its size, its middle from the muzzle, and its colour. */
const PARTS: [size: number[], middle: number[], colour: number][] = [
  [[0.026, 0.026, 0.3], [0, 0, 0.15], 0x59637a],
  [[0.06, 0.075, 0.5], [0, -0.01, 0.47], 0x46506a],
  [[0.064, 0.02, 0.16], [0, 0.005, 0.34], 0xffbe28],
  [[0.012, 0.03, 0.012], [0, 0.026, 0.04], 0x59637a],
  [[0.04, 0.14, 0.07], [0, -0.1, 0.42], 0x2c3448],
];

export class Rifle {
  private readonly object = new Group();
  private readonly body = new Group();
  private firedAt = -Infinity;

  constructor(private readonly stage: Stage) {
    for (const [size, middle, colour] of PARTS) {
      const faces = SHADES.map(
        (shade) => new MeshBasicMaterial({ color: new Color(colour).multiplyScalar(shade) }),
      );
      const part = new Mesh(new BoxGeometry(...size), faces);
      part.position.fromArray(middle);
      this.body.add(part);
    }
    stage.scene.add(this.object.add(this.body));
  }

  recoil(): void {
    this.firedAt = performance.now();
  }

  /** Call it for each frame, after the camera is placed. With nobody aiming, it is not drawn. */
  hold(aiming?: Aiming): void {
    const { object, body } = this;
    object.visible = !!aiming;
    if (!aiming) return;
    object.position.copy(aiming.ray.origin);
    object.quaternion.copy(this.stage.rig.camera.quaternion);
    object.scale.setScalar(aiming.overShoulder ? 1 : SHRUNK);
    const kick = Math.max(0, 1 - (performance.now() - this.firedAt) / RECOIL.ms);
    body.position.copy(MUZZLE).z += RECOIL.metres * kick;
  }
}
