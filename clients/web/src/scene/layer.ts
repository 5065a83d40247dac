// Draws the instances of one shape, from one texture.
import {
  DataTexture,
  FloatType,
  Group,
  type InstancedBufferGeometry,
  type IUniform,
  Mesh,
  RGBAFormat,
  type ShaderMaterial,
  type Vector3,
} from 'three';

import {
  emptyInstances,
  END,
  type Instances,
  LOOK,
  progressOf,
  ROW,
  START,
  STRIDE,
} from '../instances';
import { columnsOf, type Design, GLOW, materialOf, rowOf, uniforms as shared } from './shapes';

/** Past this, glows would cost more than the shapes, and only run together. */
const MAX_GLOWS = 30_000;

export class Layer {
  readonly object = new Group();
  instances = emptyInstances(0);
  private readonly uniforms = { instances: { value: new DataTexture() }, count: { value: 0 } };
  private drawn: { design: Design; mesh: Mesh<InstancedBufferGeometry, ShaderMaterial> }[] = [];

  /** `now` is the clock that its glides go by. */
  constructor(private readonly now = shared.now) {}

  /** Each instance is from now on drawn by each of these, which have the uniforms too. */
  drawBy(designs: Design[], uniforms: Record<string, IUniform> = {}): this {
    for (const { mesh } of this.drawn) {
      mesh.removeFromParent().geometry.dispose();
      mesh.material.dispose();
    }
    this.drawn = designs.map((design) => {
      const own = { ...this.uniforms, now: this.now, ...uniforms };
      const mesh = new Mesh(rowOf(design), materialOf(design, own));
      mesh.frustumCulled = false;
      mesh.renderOrder = design.order ?? 0;
      this.object.add(mesh);
      return { design, mesh };
    });
    this.fitMeshes();
    return this;
  }

  /** Returns those that it had. Nothing goes to the GPU until a frame is drawn. */
  replace(next: Instances): Instances {
    const last = this.instances;
    const { count, data, ids } = (this.instances = next);
    const texture = this.uniforms.instances;
    if (ids.length !== last.ids.length) {
      const [width, height] = [(ROW * STRIDE) / 4, ids.length / ROW];
      texture.value.dispose();
      texture.value = new DataTexture(data, width, height, RGBAFormat, FloatType);
    }
    texture.value.image.data = data;
    texture.value.needsUpdate = true;
    this.uniforms.count.value = count;
    this.fitMeshes();
    return last;
  }

  /** Writes where it is drawn, and returns its radius. */
  locate(index: number, now: number, position: Vector3): number {
    const { data } = this.instances;
    const at = index * STRIDE;
    const progress = progressOf(data, at, now);
    position.x = data[at + START] * (1 - progress) + data[at + END] * progress;
    position.y = data[at + START + 1] * (1 - progress) + data[at + END + 1] * progress;
    position.z = data[at + START + 2] * (1 - progress) + data[at + END + 2] * progress;
    const look = at + LOOK;
    return Math.max(Math.abs(data[look]), Math.abs(data[look + 1]), Math.abs(data[look + 2])) / 2;
  }

  private fitMeshes(): void {
    const { count } = this.instances;
    for (const { design, mesh } of this.drawn) {
      mesh.geometry.instanceCount = Math.ceil(count / columnsOf(design));
      mesh.visible = count > 0 && (design !== GLOW || count <= MAX_GLOWS);
    }
  }
}
