// The labels that systems draw, as text over the 3D view. One that would cover another is hidden.
import { Box2, type Camera, Vector2, Vector3 } from 'three';

import type { DebugLabel } from '../api';

// These are as in drawings.css.
const FONT = '500 11px Inter, system-ui, sans-serif';
const HEIGHT = 16;
const PADDING = 4;

interface Caption extends DebugLabel {
  width: number;
}

export class Captions {
  readonly element = Object.assign(document.createElement('div'), { className: 'captions' });
  private captions: Caption[] = [];
  private readonly ruler = document.createElement('canvas').getContext('2d');

  /** The first of two that overlap is the one that shows. */
  show(labels: DebugLabel[]): void {
    const { ruler } = this;
    if (ruler) ruler.font = FONT;
    this.captions = labels
      .filter(({ text }) => text !== '')
      .map((label) => ({
        ...label,
        width: (ruler?.measureText(label.text).width ?? 0) + 2 * PADDING,
      }));
  }

  /** Call it with each frame. Labels at one place are stacked. */
  layOut(camera: Camera, width: number, height: number): void {
    const taken: Box2[] = [];
    const stacks = new Map<string, number>();
    const point = new Vector3();
    const { children } = this.element;
    for (const caption of this.captions) {
      const { x, y, z } = point.fromArray(caption.place).project(camera);
      if (!(Math.max(Math.abs(x), Math.abs(y), Math.abs(z)) <= 1)) continue;
      const below = stacks.get(String(caption.place)) ?? 0;
      const left = Math.round(((1 + x) * width - caption.width) / 2);
      const top = Math.round(((1 - y) * height) / 2) - (below + 1) * (HEIGHT + 1);
      const box = new Box2(new Vector2(left, top), new Vector2(left + caption.width, top + HEIGHT));
      if (taken.some((other) => other.intersectsBox(box))) continue;
      stacks.set(String(caption.place), below + 1);
      const span = (children.item(taken.length) ??
        this.element.appendChild(document.createElement('span'))) as HTMLElement;
      taken.push(box);
      if (span.textContent !== caption.text) span.textContent = caption.text;
      span.style.color = caption.colour;
      span.style.translate = `${left}px ${top}px`;
    }
    while (children.length > taken.length) this.element.lastElementChild?.remove();
  }
}
