// The systems in their groups, with how long each takes and a switch for each.
import type { JSX } from 'preact';
import { useMemo, useRef } from 'preact/hooks';

import type { SystemInfo } from '../api';
import { Sparkline } from './charts';
import { duration } from './format';
import { usePage, useRoute } from './hooks';
import { Meter, Switch } from './widgets';

const REFRESH_MS = 250;
const SAMPLES = 40;
const AVERAGED = 8;

/** By name: each system's recent timings, with 0 where it had not run since the last look. */
function useHistory(systems: SystemInfo[], paused: boolean): Map<string, number[]> {
  const history = useRef(new Map<string, number[]>()).current;
  const runs = useRef(new Map<string, number | undefined>()).current;
  useMemo(() => {
    for (const system of systems) {
      const idle = runs.get(system.name) === system.runs;
      if (idle && paused) continue;
      history.set(
        system.name,
        [...(history.get(system.name) ?? []), idle ? 0 : (system.milliseconds ?? 0)].slice(
          -SAMPLES,
        ),
      );
      runs.set(system.name, system.runs);
    }
  }, [systems]);
  return history;
}

export function Systems(): JSX.Element {
  const { status, writable, change } = usePage();
  const systems = useRoute<{ systems: SystemInfo[] }>('systems', REFRESH_MS).value?.systems ?? [];
  const history = useHistory(systems, status?.paused === true);
  const members = (group: string | null): SystemInfo[] =>
    systems.filter((system) => system.group === group);
  const sum = (values: number[]): number => values.reduce((a, b) => a + b, 0);
  const cost = (system: SystemInfo): number => {
    if (system.is_group) return sum(members(system.name).map(cost));
    const recent = history.get(system.name)?.slice(-AVERAGED) ?? [];
    return system.enabled ? sum(recent) / Math.max(1, recent.length) : 0;
  };
  const total = sum(members(null).map(cost));

  const branch = (system: SystemInfo): JSX.Element => (
    <li key={system.name} class={system.enabled ? '' : 'off'}>
      <div class={system.is_group ? 'system group' : 'system'}>
        {system.group !== null && (
          <Switch
            label={system.name}
            on={system.enabled}
            disabled={!writable || !!status?.replay}
            onChange={(enabled) =>
              change('PATCH', `systems/${encodeURIComponent(system.name)}`, { enabled })
            }
          />
        )}
        <span class="name" title={system.name}>
          {system.name}
          {!system.is_group && <Meter share={cost(system) / total} />}
        </span>
        {!system.is_group && <Sparkline values={history.get(system.name) ?? []} />}
        <b>{system.enabled ? duration(cost(system)) : 'off'}</b>
      </div>
      {system.is_group && <ul>{members(system.name).map(branch)}</ul>}
    </li>
  );
  return (
    <>
      <ul class="scroll systems">{members(null).map(branch)}</ul>
      <p class="footnote">{duration(total)} a tick, summed over the threads</p>
    </>
  );
}
