// Shows the events of `skirmish`: tracers and blasts in the 3D view, and what the HUD flashes.
import type { GameEvent } from '@orrery/client';
import {
  AdditiveBlending,
  type BufferGeometry,
  CylinderGeometry,
  Mesh,
  MeshBasicMaterial,
  Ray,
  SphereGeometry,
  Vector3,
} from 'three';

import { type Aiming, RANGE } from '../aiming';
import type { Stage } from '../scene/stage';
import { MUZZLE, Rifle } from './rifle';

const MAX_FLASHES = 128;
const BLAST_RADIUS = 5;
const RESULT_MS = 5000;
const UP = new Vector3(0, 1, 0);
const BALL = new SphereGeometry(1, 24, 16);
const ROD = new CylinderGeometry(1, 1, 1, 6, 1, true).translate(0, 0.5, 0);

interface Flash {
  mesh: Mesh<BufferGeometry, MeshBasicMaterial>;
  began: number;
  seconds: number;
  opacity: number;
  /** It swells to this radius. */
  radius?: number;
}

const vectorOf = (value: unknown): Vector3 => new Vector3().copy(value as Vector3);
const idOf = (value: unknown): bigint => BigInt(typeof value === 'string' ? value : 0);

export class Effects {
  /** How often the player has fired, and has wounded somebody. */
  shots = 0;
  hits = 0;
  private last?: { number: number; winner: bigint; at: number };
  private readonly rifle: Rifle;
  private flashes: Flash[] = [];

  /** `armed` gives the player's aim, while it is alive in a match. */
  constructor(
    private readonly stage: Stage,
    armed: () => Aiming | undefined,
  ) {
    this.rifle = new Rifle(stage);
    stage.animations.add(() => {
      this.rifle.hold(armed());
      return this.animate();
    });
  }

  /** Of a round that has just ended. */
  get result(): { number: number; winner: bigint } | undefined {
    return this.last && performance.now() - this.last.at < RESULT_MS ? this.last : undefined;
  }

  show({ name, fields }: GameEvent, own?: bigint): void {
    if (name === 'Shot' && fields.from && fields.direction) {
      const ray = new Ray(vectorOf(fields.from), vectorOf(fields.direction));
      this.trace(ray, idOf(fields.player), idOf(fields.player) === own);
    } else if (name === 'Blast' && fields.at) {
      this.swell(vectorOf(fields.at), 0xff7a28, BLAST_RADIUS, 0.55, 0.55);
      this.swell(vectorOf(fields.at), 0xffe9a8, BLAST_RADIUS / 3, 0.35, 1);
    } else if (name === 'Wounded') {
      const victim = this.stage.locate(idOf(fields.victim));
      if (victim) this.swell(victim.point, 0xff4030, 0.7 * victim.radius, 0.2, 0.5);
      this.hits++;
    } else if (name === 'RoundOver') {
      const [number, winner] = [Number(fields.number), idOf(fields.winner)];
      this.last = { number, winner, at: performance.now() };
    }
  }

  private trace(ray: Ray, shooter: bigint, own: boolean): void {
    const reach = this.stage.cast(ray, shooter);
    const end = ray.at(Math.min(RANGE, reach), new Vector3());
    const right = ray.direction.clone().cross(UP).normalize();
    // From the eye itself, a tracer would be a dot.
    const muzzle = ray.at(-MUZZLE.z, new Vector3());
    muzzle.addScaledVector(right, MUZZLE.x).addScaledVector(right.cross(ray.direction), MUZZLE.y);
    const { mesh } = this.add(ROD, muzzle, own ? 0xffe08a : 0xff9a5a, 0.22, 0.9);
    const way = end.clone().sub(muzzle);
    const width = own ? 0.008 : 0.02;
    mesh.scale.set(width, way.length(), width);
    mesh.quaternion.setFromUnitVectors(UP, way.normalize());
    if (reach < RANGE) this.swell(end, 0xffd070, 0.14, 0.22, 1);
    if (!own) return;
    this.rifle.recoil();
    this.shots++;
  }

  private swell(
    at: Vector3,
    colour: number,
    radius: number,
    seconds: number,
    opacity: number,
  ): void {
    this.add(BALL, at, colour, seconds, opacity).radius = radius;
  }

  private add(
    geometry: BufferGeometry,
    at: Vector3,
    color: number,
    seconds: number,
    opacity: number,
  ): Flash {
    const look = { color, transparent: true, blending: AdditiveBlending, depthWrite: false };
    const mesh = new Mesh(geometry, new MeshBasicMaterial(look));
    const flash = { mesh, began: performance.now(), seconds, opacity };
    mesh.position.copy(at);
    this.stage.scene.add(mesh);
    if (this.flashes.push(flash) > MAX_FLASHES) this.flashes.shift()?.mesh.removeFromParent();
    this.stage.pacer.request();
    return flash;
  }

  // Materials are not disposed of: they hold nothing on the GPU but the one shader, which should stay.
  private animate(): boolean {
    const now = performance.now();
    this.flashes = this.flashes.filter(({ mesh, began, seconds, opacity, radius }) => {
      const left = 1 - (now - began) / (1000 * seconds);
      mesh.material.opacity = opacity * left;
      if (radius) mesh.scale.setScalar(radius * (1 - 0.7 * left ** 3));
      if (left <= 0) mesh.removeFromParent();
      return left > 0;
    });
    return this.flashes.length > 0;
  }
}
