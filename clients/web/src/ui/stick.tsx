// A stick to steer with, where there is a touch screen.
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';

import type { Steering } from '../steering';

/** How far the knob goes, as a share of the stick's width. */
const REACH = 0.35;

export function Stick({ steering }: { steering: Pick<Steering, 'stick'> }): JSX.Element {
  const [[x, y], setShown] = useState(steering.stick);
  const tilt = (to: number[]): void => setShown((steering.stick = to));
  const move = (event: JSX.TargetedPointerEvent<HTMLDivElement>): void => {
    if (event.type === 'pointerdown') event.currentTarget.setPointerCapture(event.pointerId);
    if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
    const { left, top, width } = event.currentTarget.getBoundingClientRect();
    const offset = [event.x - left - width / 2, top + width / 2 - event.y];
    tilt(offset.map((part) => part / Math.max(REACH * width, Math.hypot(...offset))));
  };
  return (
    <div
      class="stick"
      role="application"
      aria-label="Steer"
      onPointerDown={move}
      onPointerMove={move}
      onLostPointerCapture={() => tilt([0, 0])}
    >
      <i style={{ left: `${50 + 100 * REACH * x}%`, top: `${50 - 100 * REACH * y}%` }} />
    </div>
  );
}
