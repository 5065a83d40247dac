// The systems in their groups, with what each costs a tick and a switch for each.
import type { JSX } from 'preact';
import { useMemo, useRef } from 'preact/hooks';

import type { SystemInfo, SystemsReport } from '../api';
import { Sparkline } from './charts';
import { duration, plural, sum } from './format';
import { usePage, useRoute } from './hooks';
import { Meter, Switch } from './widgets';

const REFRESH_MS = 500;
const SAMPLES = 40;
const PARTS = { run: 'run', index: 'index', playback: 'commands' } as const;

const partsOf = ({ per_tick }: SystemInfo): [string, number][] =>
  (Object.keys(PARTS) as (keyof typeof PARTS)[]).map((key) => [PARTS[key], per_tick?.[key] ?? 0]);
const ownCost = (system: SystemInfo): number => sum(partsOf(system).map(([, cost]) => cost));

/** By name: each system's recent costs. It stands still while the world does. */
function useHistory(report: SystemsReport | undefined, paused: boolean): Map<string, number[]> {
  const history = useRef(new Map<string, number[]>()).current;
  useMemo(() => {
    for (const system of paused ? [] : (report?.systems ?? [])) {
      const before = history.get(system.name) ?? [];
      history.set(system.name, [...before, ownCost(system)].slice(-SAMPLES));
    }
  }, [report]);
  return history;
}

export function Systems(): JSX.Element {
  const { status, editable, editor } = usePage();
  const report = useRoute<SystemsReport>('systems', REFRESH_MS).value;
  const { systems = [], overheads = [], ticks = 0 } = report ?? {};
  const history = useHistory(report, status?.paused === true);
  const members = (group: string | null): SystemInfo[] =>
    systems.filter((system) => system.group === group);
  const cost = (system: SystemInfo): number =>
    system.is_group ? sum(members(system.name).map(cost)) : ownCost(system);
  const overhead = sum(overheads.map(({ per_tick }) => per_tick));
  const total = sum(members(null).map(cost)) + overhead;
  const shown = (milliseconds: number): string => (ticks > 0 ? duration(milliseconds) : '–');

  const branch = (system: SystemInfo): JSX.Element => {
    const parts = partsOf(system).filter(([, part]) => part >= 0.0005);
    return (
      <li key={system.name} class={system.enabled ? '' : 'off'}>
        <div class={system.is_group ? 'system group' : 'system'} data-system={system.name}>
          {system.group !== null && (
            <Switch
              label={system.name}
              on={system.enabled}
              disabled={!editable}
              onChange={(enabled) => editor.switchSystem(system.name, enabled)}
            />
          )}
          <span class="name" title={system.name}>
            {system.name}
            {!system.is_group && <Meter share={cost(system) / total} />}
            {!system.is_group && (
              <small>
                {parts.some(([name]) => name !== 'run') &&
                  parts.map(([name, part]) => `${name} ${duration(part)}`).join(' · ')}
              </small>
            )}
          </span>
          {!system.is_group && <Sparkline values={history.get(system.name) ?? []} />}
          <b>{system.enabled ? shown(cost(system)) : 'off'}</b>
        </div>
        {system.is_group && <ul>{members(system.name).map(branch)}</ul>}
      </li>
    );
  };
  return (
    <>
      <ul class="scroll systems">
        {members(null).map(branch)}
        <li>
          <div class="system group">
            <span class="name">Outside the systems</span>
            <b>{shown(overhead)}</b>
          </div>
          <ul>
            {overheads.map(({ name, per_tick }) => (
              <li key={name} class="system overhead" data-system={name}>
                <span class="name">
                  {name}
                  <Meter share={per_tick / total} />
                </span>
                <b>{shown(per_tick)}</b>
              </li>
            ))}
          </ul>
        </li>
      </ul>
      <p class="footnote">
        {ticks > 0
          ? `${duration(total)} a tick on all threads, over the last ${plural(ticks, 'tick')}`
          : 'The world has yet to tick.'}
      </p>
    </>
  );
}
