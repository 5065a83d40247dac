// Joining as a player, and what a player is told: its keys, and the components that only it gets.
import { type Fields, setPath, type Struct } from '@orrery/client';
import { Gamepad2, LogOut } from 'lucide-preact';
import type { JSX } from 'preact';

import { groundStruct } from '../steering';
import { leavesOf, show } from './fields';
import { usePage } from './hooks';
import { Figure, Tool } from './widgets';

const OWNER_PART = 2;
const MAX_FIGURES = 4;

function JoinForm({ payload }: { payload: Struct }): JSX.Element {
  const { viewer } = usePage();
  const names = new Set(
    payload.fields.filter(({ kind }) => kind === 'text').map(({ name }) => name),
  );
  const submit = (event: JSX.TargetedSubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const fields: Fields = {};
    for (const [name, value] of new FormData(event.currentTarget)) {
      if (typeof value === 'string' && value) setPath(fields, name, value);
    }
    viewer.join(fields);
  };
  return (
    <form class="card bar" onSubmit={submit}>
      {[...names].map((name) => (
        <input
          key={name}
          name={name}
          placeholder={`Your ${name}`}
          aria-label={name}
          size={12}
          autocomplete="off"
        />
      ))}
      <button
        class="primary"
        disabled={viewer.report.state !== 'connected' || !!viewer.report.player}
      >
        <Gamepad2 size={15} /> Play
      </button>
    </form>
  );
}

function Playing({ entity }: { entity?: Fields }): JSX.Element {
  const { viewer } = usePage();
  const { welcome } = viewer;
  const command = groundStruct(welcome, 'command');
  const figures = (welcome?.components ?? [])
    .filter(({ part, buffer }) => part === OWNER_PART && !buffer)
    .flatMap(({ name }) => leavesOf(entity && Object.hasOwn(entity, name) ? entity[name] : {}));
  return (
    <div class="card bar playing">
      {figures.slice(0, MAX_FIGURES).map(([name, value], index) => (
        <Figure key={index} label={name} value={show(value)} />
      ))}
      {groundStruct(welcome, 'input') && (
        <span class="hint">
          <kbd>WASD</kbd> steer
        </span>
      )}
      {command && (
        <span class="hint">
          <kbd>Shift</kbd> click: {command.name}
        </span>
      )}
      <Tool icon={LogOut} label="Leave" onClick={() => viewer.leave()} />
    </div>
  );
}

export function PlayPanel(): JSX.Element | null {
  const { report, welcome } = usePage().viewer;
  const payload = welcome?.structs.find(({ use }) => use === 'join');
  if (report.player?.id) return <Playing entity={report.player.entity} />;
  return payload ? <JoinForm payload={payload} /> : null;
}
