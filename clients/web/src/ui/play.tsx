// Joining as a player, and what a player is told: its keys, and the components that only it gets.
import { type Fields, setPath, type Struct } from '@orrery/client';
import { Gamepad2, LogOut, MapPin } from 'lucide-preact';
import type { JSX } from 'preact';

import { hasField } from '../aiming';
import { groundStruct } from '../steering';
import { leavesOf, show } from '../values';
import { usePage } from './hooks';
import { Figure, Tool } from './widgets';

const OWNER_PART = 2;
const MAX_FIGURES = 4;
/** A shooter's keys, by the field that each sets. */
const KEYS = { jump: 'Space', fire: 'Click', grenade: 'G' };

/** Players come and go only in a tick. */
function Waiting({ what, paused }: { what: string; paused?: boolean }): JSX.Element {
  return <span class="hint waiting">{paused ? `${what} once the world resumes` : `${what}…`}</span>;
}

function JoinForm({ payload }: { payload: Struct }): JSX.Element {
  const { viewer, status } = usePage();
  const { state, player } = viewer.report;
  const ready = state === 'connected' && !player;
  const offered = viewer.savedPlayer?.offered;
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
    <form class="card bar joining" onSubmit={submit}>
      {[...names].map((name) => (
        <input
          key={name}
          name={name}
          placeholder={`Your ${name}`}
          aria-label={name}
          size={12}
          title={`Up to ${8 * payload.fields.filter((field) => field.name === name).length} bytes`}
          autocomplete="off"
        />
      ))}
      <button class="primary" disabled={!ready}>
        <Gamepad2 size={15} /> Play
      </button>
      {offered && ready && (
        <button
          type="button"
          class="plain"
          title="Take over the player that this browser had last"
          onClick={() => viewer.resume(offered)}
        >
          Continue
        </button>
      )}
      {player && <Waiting what="Joining" paused={status?.paused} />}
    </form>
  );
}

function Playing({ entity, leaving }: { entity?: Fields; leaving: boolean }): JSX.Element {
  const { viewer, status } = usePage();
  const { welcome, aiming } = viewer;
  const command = aiming ? undefined : groundStruct(welcome, 'command');
  const figures = (welcome?.components ?? [])
    .filter(({ part, buffer }) => part === OWNER_PART && !buffer)
    .flatMap(({ name }) => leavesOf(entity && Object.hasOwn(entity, name) ? entity[name] : {}));
  const toggleCommanding = (): void => {
    viewer.commanding = !viewer.commanding;
    viewer.onChange();
  };
  if (leaving) {
    return (
      <div class="card bar">
        <Waiting what="Leaving" paused={status?.paused} />
      </div>
    );
  }
  return (
    <div class="card bar playing">
      {figures.slice(0, MAX_FIGURES).map(([name, value], index) => (
        <Figure key={index} label={name} value={show(value)} />
      ))}
      {groundStruct(welcome, 'input') && (
        <span class="hint keys">
          <kbd>WASD</kbd> steer
        </span>
      )}
      {Object.entries(KEYS)
        .filter(([name]) => aiming && hasField(aiming.input, name))
        .map(([name, key]) => (
          <span key={name} class="hint keys">
            <kbd>{key}</kbd> {name}
          </span>
        ))}
      {command && (
        <button
          class="tool command"
          title={`While this is down, a click or a tap sends ${command.name}`}
          aria-label={command.name}
          aria-pressed={viewer.commanding}
          onClick={toggleCommanding}
        >
          <MapPin size={15} />
          <span>{command.name}</span>
          <span class="keys">
            <kbd>Shift</kbd> click
          </span>
        </button>
      )}
      <Tool icon={LogOut} label="Leave" onClick={() => viewer.leave()} />
    </div>
  );
}

export function PlayPanel(): JSX.Element | null {
  const { report, welcome } = usePage().viewer;
  const payload = welcome?.structs.find(({ use }) => use === 'join');
  if (report.player?.id) return <Playing {...report.player} />;
  return payload ? <JoinForm payload={payload} /> : null;
}
