// Lays the panels out over the 3D view, and keeps what they share.
import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useReducer, useRef, useState } from 'preact/hooks';

import type { Api } from '../api';
import type { Editor } from '../editor';
import { labelOf } from '../labels';
import { HitMarker, Hud } from '../skirmish/hud';
import type { Viewer } from '../viewer';
import { CameraBar, Marker } from './camera';
import { DrawingsPanel } from './drawings';
import { EntityPanel } from './entity';
import { type Page, PageContext } from './hooks';
import { Inspector } from './inspector';
import { NetcodePanel } from './netcode';
import { Notices } from './notices';
import { PlayPanel } from './play';
import { useServer } from './server';
import { Crosshair } from './sights';
import { Stick } from './stick';
import { Timeline } from './timeline';
import { TopBar } from './top_bar';
import { Confirmation } from './widgets';

const REDRAW_MS = 250;
/** There is room for one panel, and the entity's goes first. It is as in small_screens.css. */
const NARROW = matchMedia('(width < 800px)');

interface Props {
  viewer: Viewer;
  api: Api;
  editor: Editor;
}

export function App({ viewer, api, editor }: Props): JSX.Element {
  const [, redraw] = useReducer<number, void>((last) => last + 1, 0);
  const [inspecting, setInspecting] = useState(api.token !== '' && innerWidth > 900);
  const [debugging, setDebugging] = useState(false);
  const gap = useRef<HTMLDivElement>(null);
  const { report, selected, own, director, aiming } = viewer;
  const server = useServer(api, editor.revision, report.state === 'connected');
  const { status, schema, outage } = server;
  const name = status?.world ?? (api.world || viewer.welcome?.scene);

  useLayoutEffect(() => {
    viewer.onChange = () => redraw();
    setInterval(viewer.onChange, REDRAW_MS);
    if (gap.current) director.aimThrough(gap.current);
    addEventListener('resize', () => director.refit());
  }, [viewer]);
  useLayoutEffect(() => director.refit(), [inspecting, !status, !schema, !viewer.welcome]);
  useLayoutEffect(() => void (document.title = name ? `${name} · Orrery` : 'Orrery'), [name]);
  useEffect(() => {
    if (!status) return;
    viewer.noteStatus(status.world, status.paused);
    const missed = report.state === 'closed' && report.trouble?.reason === 'NoWorld';
    if (missed && !viewer.seat.queue) viewer.connect();
  }, [status]);

  const writable = schema?.access === 'write' && !outage;
  const editable = writable && !status?.replay;
  const covered = NARROW.matches && selected !== undefined;
  const inspect = (on: boolean): void => {
    if (covered) viewer.select(undefined);
    setInspecting(on);
  };
  const { question } = editor;
  const page: Page = { viewer, api, editor, status, schema, writable, editable };
  return (
    <PageContext.Provider value={page}>
      {aiming && (
        <Crosshair aiming={aiming}>
          <HitMarker />
        </Crosshair>
      )}
      {own && !aiming && <Marker id={own} kind="own" label="You" />}
      {selected !== undefined && selected !== own && (
        <Marker id={selected} kind="selected" label={labelOf(selected)} />
      )}
      <TopBar
        world={name}
        server={server}
        inspecting={inspecting && !covered}
        setInspecting={inspect}
      />
      {selected !== undefined && <EntityPanel key={selected} id={selected} />}
      <div class="middle" ref={gap}>
        {report.match && <Hud match={report.match} />}
        <NetcodePanel />
        <Notices server={server} world={name} />
        {viewer.steering && <Stick steering={viewer.steering} />}
        {debugging && schema && <DrawingsPanel />}
      </div>
      <footer>
        <CameraBar debugging={debugging} setDebugging={setDebugging} />
        {status?.replay ? (
          <Timeline status={status} range={status.replay} revision={server.statusRevision} />
        ) : (
          <PlayPanel />
        )}
      </footer>
      {inspecting && <Inspector server={server} />}
      {question && (
        <Confirmation
          title={`${question.verb} ${question.what}?`}
          action={question.verb}
          act={question.act}
          close={() => editor.dismissQuestion()}
        >
          {question.why} This cannot be undone.
        </Confirmation>
      )}
    </PageContext.Provider>
  );
}
