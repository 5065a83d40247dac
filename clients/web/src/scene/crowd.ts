// All that is drawn of the world: the worker's latest picture, and what is where in it.
import { Group, type Ray, Sphere, type Vector3 } from 'three';

import { type Model, type ModelForm, type Picture, SHAPES, styleOf } from '../instances';
import { ColliderLayer } from './collider_layer';
import { Layer } from './layer';
import { pick } from './picking';
import { DESIGNS, GLOW } from './shapes';
import { type Survey, survey } from './survey';

export class Crowd {
  readonly object = new Group();
  /** By their key in a picture. */
  private readonly layers = new Map<string, Layer>();
  private readonly models = new Map<string, Model | undefined>();

  /** Its glides go by `now`, or else by the clock that all materials share. */
  constructor(private readonly now?: { value: number }) {
    for (const shape of SHAPES) this.add(shape, new Layer(now).drawBy([DESIGNS[shape], GLOW]));
  }

  get size(): number {
    return [...this.layers.values()].reduce((sum, layer) => sum + layer.instances.entities, 0);
  }

  /** Returns what it replaces. */
  show(picture: Picture): Picture {
    const replaced: Picture = {};
    for (const [key, instances] of Object.entries(picture))
      replaced[key] = (this.layers.get(key) ?? this.addColliders(key)).replace(instances);
    return replaced;
  }

  setModel(form: ModelForm, asset: string, model: Model | undefined): void {
    this.models.set(`${form} ${asset}`, model);
    for (const layer of this.layers.values()) {
      if (
        layer instanceof ColliderLayer &&
        layer.style.form === form &&
        layer.style.asset === asset
      )
        layer.setModel(model);
    }
  }

  /** Writes where the entity is drawn and returns its radius, or nothing if it is not drawn. */
  locate(id: bigint, now: number, position: Vector3): number | undefined {
    const [whole, part] = [new Sphere(), new Sphere()];
    for (const layer of this.layers.values()) {
      const ids = layer.instances.ids.subarray(0, layer.instances.count);
      for (let index = ids.indexOf(id); index >= 0; index = ids.indexOf(id, index + 1)) {
        part.radius = layer.locate(index, now, part.center);
        whole.union(part);
        if (!(layer instanceof ColliderLayer)) break;
      }
    }
    position.copy(whole.center);
    return whole.isEmpty() ? undefined : whole.radius;
  }

  pick(ray: Ray, pixel: number, now: number): bigint | undefined {
    return pick(this.layers.values(), ray, pixel, now);
  }

  /** How far along the ray the first solid collider is, or Infinity. */
  cast(ray: Ray, now: number, except?: bigint): number {
    let nearest = Infinity;
    for (const layer of this.layers.values()) {
      if (!(layer instanceof ColliderLayer) || layer.ghost) continue;
      const { count, ids } = layer.instances;
      for (let index = 0; index < count; index++)
        if (ids[index] !== except) nearest = Math.min(nearest, layer.hit(index, now, ray));
    }
    return nearest;
  }

  measure(now: number): Survey {
    return survey([...this.layers.values()], now);
  }

  private addColliders(key: string): Layer {
    const style = styleOf(key);
    const model = this.models.get(`${style.form} ${style.asset}`);
    return this.add(key, new ColliderLayer(style, model, this.now));
  }

  private add(key: string, layer: Layer): Layer {
    this.layers.set(key, layer);
    this.object.add(layer.object);
    return layer;
  }
}
