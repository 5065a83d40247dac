// The world's name, the state of the connection, a few figures, and the controls of time.
import { ChevronDown, KeyRound, PanelRight, Pause, Play, StepForward, Undo2 } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';

import { count, perSecond } from './format';
import { usePage } from './hooks';
import { conditionOf, type Server } from './server';
import { TokenDialog } from './tokens';
import { Figure, Tool } from './widgets';
import { WorldDialog } from './worlds';

function AdminControls(): JSX.Element {
  const { status, writable, editable, editor } = usePage();
  const paused = status?.paused === true;
  const { undoable } = editor;
  return (
    <div
      class={writable ? 'segments' : 'segments locked'}
      title={writable ? undefined : 'These need an admin token that may write'}
    >
      <Tool
        icon={Undo2}
        label="Undo"
        title={undoable && `Undo ${undoable}`}
        disabled={!editable || !undoable}
        onClick={() => editor.undo()}
      />
      <Tool
        icon={paused ? Play : Pause}
        label={paused ? 'Resume' : 'Pause'}
        pressed={paused}
        disabled={!writable}
        onClick={() => editor.send('POST', paused ? 'resume' : 'pause')}
      />
      <Tool
        icon={StepForward}
        label="Step"
        repeats
        disabled={!writable}
        onClick={() => editor.send('POST', 'step')}
      />
    </div>
  );
}

interface Props {
  server: Server;
  world?: string;
  inspecting: boolean;
  setInspecting: (on: boolean) => void;
}

export function TopBar({ server, world, inspecting, setInspecting }: Props): JSX.Element {
  const { viewer, status } = usePage();
  const [dialog, setDialog] = useState<'worlds' | 'tokens'>();
  const close = (): void => setDialog(undefined);
  const { word, tone } = conditionOf(server, viewer.report);
  return (
    <header class="top">
      <img src="icon.svg" alt="Orrery" />
      <h1>
        <button title="Switch worlds" onClick={() => setDialog('worlds')}>
          <b>{world ?? 'Orrery'}</b>
          {status && status.scene !== world && <span>{status.scene}</span>}
          <ChevronDown size={14} />
        </button>
      </h1>
      <span class={`state ${tone}`} role="status">
        {word}
      </span>
      <div class="figures">
        <Figure label="tick" value={count(viewer.report.tick)} />
        <Figure label="entities" value={status ? count(status.entities) : '–'} />
        <Figure label="in view" value={count(viewer.stage.crowd.size)} />
        <Figure label="received" value={perSecond(viewer.traffic.total)} />
      </div>
      <AdminControls />
      <Tool icon={KeyRound} label="Tokens" onClick={() => setDialog('tokens')} />
      <Tool
        icon={PanelRight}
        label="Inspector"
        worded
        pressed={inspecting}
        onClick={() => setInspecting(!inspecting)}
      />
      {dialog === 'worlds' && <WorldDialog current={world} close={close} />}
      {dialog === 'tokens' && <TokenDialog refusal={server.refusal} close={close} />}
    </header>
  );
}
