// The camera's buttons, and the rings that mark entities in the 3D view.
import { Grid2x2, Maximize, Rotate3d } from 'lucide-preact';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

import { usePage } from './hooks';
import { Tool } from './widgets';

export function CameraBar(): JSX.Element {
  const { viewer } = usePage();
  const { topDown } = viewer.stage.rig;
  return (
    <div class="card bar">
      <Tool
        icon={Rotate3d}
        label="Orbit"
        worded
        pressed={!topDown}
        onClick={() => viewer.setTopDown(false)}
      />
      <Tool
        icon={Grid2x2}
        label="Top-down"
        worded
        pressed={topDown}
        onClick={() => viewer.setTopDown(true)}
      />
      <Tool icon={Maximize} label="Show everything" onClick={() => viewer.frameAll()} />
    </div>
  );
}

export function Marker({
  id,
  kind,
  label,
}: {
  id: bigint;
  kind: string;
  label: string;
}): JSX.Element {
  const { stage } = usePage().viewer;
  const ref = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => (ref.current ? stage.mark(ref.current, id) : undefined), [stage, id]);
  return (
    <div ref={ref} class={`marker ${kind}`}>
      <span>{label}</span>
    </div>
  );
}
