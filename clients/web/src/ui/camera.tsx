// The camera's buttons, and the rings that mark entities in the 3D view.
import { Bug, Crosshair, Grid2x2, Maximize, PersonStanding, Rotate3d, X } from 'lucide-preact';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

import type { Aiming } from '../aiming';
import { labelOf } from '../labels';
import { usePage } from './hooks';
import { GroundSwitch } from './navigation';
import { Tool } from './widgets';

/** Says what the camera keeps to, and gives a player its own camera back. */
function Following(): JSX.Element {
  const { viewer } = usePage();
  const { own, director, stage } = viewer;
  const { following } = director;
  return (
    <>
      {own && (
        <Tool
          icon={Crosshair}
          label="Follow me"
          worded
          pressed={following === own}
          onClick={() => viewer.follow(following === own ? undefined : own)}
        />
      )}
      {following !== undefined && following !== own && (
        <button class="tool following" title="Let go" onClick={() => viewer.follow(undefined)}>
          Following {labelOf(following)}
          {!stage.locate(following) && ' (not in sight)'} <X size={13} />
        </button>
      )}
    </>
  );
}

function Orbits(): JSX.Element {
  const { viewer } = usePage();
  const { topDown } = viewer.stage.rig;
  return (
    <>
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
    </>
  );
}

function Viewpoints({ aiming: { overShoulder } }: { aiming: Aiming }): JSX.Element {
  const { viewer } = usePage();
  return (
    <Tool
      icon={PersonStanding}
      label="Over the shoulder"
      title="Over the shoulder (V)"
      worded
      pressed={overShoulder}
      onClick={() => viewer.setOverShoulder(!overShoulder)}
    />
  );
}

interface Props {
  debugging: boolean;
  setDebugging: (on: boolean) => void;
}

export function CameraBar({ debugging, setDebugging }: Props): JSX.Element {
  const { viewer, schema } = usePage();
  return (
    <div class="card bar camera">
      {viewer.aiming ? <Viewpoints aiming={viewer.aiming} /> : <Orbits />}
      {schema && (
        <Tool
          icon={Bug}
          label="Debug drawings"
          pressed={debugging}
          onClick={() => setDebugging(!debugging)}
        />
      )}
      {schema?.components.some(({ name }) => name === 'NavGrid') && <GroundSwitch />}
      {!viewer.aiming && <Following />}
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
