// What a shooter has over the 3D view: the crosshair, and how to look around.
import type { ComponentChildren, JSX } from 'preact';

import type { Aiming } from '../aiming';

/** Its children move with it. */
export function Crosshair(props: { aiming: Aiming; children?: ComponentChildren }): JSX.Element {
  const { aiming, children } = props;
  return (
    <div class="crosshair" ref={(element) => void (aiming.crosshair = element ?? undefined)}>
      {children}
      {!aiming.locked && (
        <span class="keys">
          {aiming.refused
            ? 'Drag or use the arrows to look, and click to fire'
            : 'Click to look with the mouse'}
        </span>
      )}
    </div>
  );
}
