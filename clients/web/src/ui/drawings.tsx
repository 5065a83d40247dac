// The systems that draw, with a switch for each. While this is open, their shapes are in the 3D view.
import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';

import type { DrawingsReport } from '../api';
import { count, sum } from './format';
import { usePage } from './hooks';
import { Switch } from './widgets';

function remarkOn({ tick, since, systems }: DrawingsReport): string {
  const leftOut = sum(systems.map(({ left_out }) => left_out));
  if (systems.length === 0) return 'No system takes a DebugDraw.';
  if (since > tick) return 'Systems draw from the next tick on. Step or resume.';
  return leftOut > 0 ? `${count(leftOut)} left out: too far away, or not finite.` : '';
}

export function DrawingsPanel(): JSX.Element {
  const { viewer } = usePage();
  const { drawings } = viewer;
  const { report, error } = drawings;
  useEffect(() => drawings.watch(), [drawings]);
  const remark = report ? remarkOn(report) : (error ?? 'Loading…');
  return (
    <section class="card drawings" aria-label="Systems that draw">
      <ul class="scroll">
        {report?.systems.map(({ name, drawn }) => (
          <li key={name} class="line">
            <Switch
              label={`Drawings of ${name}`}
              on={!drawings.hidden.has(name)}
              onChange={(on) => {
                drawings.choose(name, on);
                viewer.onChange();
              }}
            />
            <span title={name}>{name}</span>
            <b>{count(drawn)}</b>
          </li>
        ))}
      </ul>
      {remark && <p class="hint">{remark}</p>}
    </section>
  );
}
