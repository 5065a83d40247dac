// Lays the panels out over the 3D view, and keeps what they share.
import type { JSX } from 'preact';
import { useEffect, useReducer, useState } from 'preact/hooks';

import type { Api, Schema, Status } from '../api';
import { remember } from '../settings';
import { isTyping } from '../steering';
import type { Viewer } from '../viewer';
import { CameraBar, Marker } from './camera';
import { EntityPanel } from './entity';
import { shortId } from './format';
import { type Page, PageContext, usePoll } from './hooks';
import { Inspector } from './inspector';
import { PlayPanel } from './play';
import { Timeline } from './timeline';
import { TopBar } from './top_bar';

const REDRAW_MS = 250;
const STATUS_MS = 400;
const ACCESS_MS = 10_000;

function useCounter(): [number, () => void] {
  const [value, dispatch] = useReducer<number, void>((last) => last + 1, 0);
  return [value, () => dispatch()];
}

function useViewer(viewer: Viewer): void {
  const [, redraw] = useCounter();
  useEffect(() => {
    viewer.onChange = redraw;
    setInterval(redraw, REDRAW_MS);
    addEventListener('keydown', (event) => {
      if (isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key === 'Escape') viewer.select(undefined);
      if (event.key === 't') viewer.setTopDown(!viewer.stage.rig.topDown);
      if (event.key === 'f') viewer.follow(viewer.stage.following ? undefined : viewer.selected);
      if (event.key === 'Home') viewer.frameAll();
    });
  }, [viewer]);
}

export function App({ viewer, api }: { viewer: Viewer; api: Api }): JSX.Element {
  useViewer(viewer);
  const [revision, revise] = useCounter();
  const [inspecting, setInspecting] = useState(api.token !== '' && innerWidth > 900);
  const { report, selected } = viewer;
  const status = usePoll('status', revision, STATUS_MS, () => api.get<Status>('status')).value;
  const access = usePoll(
    api.token,
    Number(report.state === 'connected'),
    ACCESS_MS,
    api.token ? () => api.get<Schema>('schema') : undefined,
  );
  const page: Page = {
    viewer,
    api,
    status,
    schema: access.value,
    writable: access.value?.access === 'write',
    revision,
    change: <T,>(method: string, path: string, body?: object) =>
      api
        .request<T>(method, path, body)
        .catch((error: Error) => void viewer.notify(error.message))
        .finally(revise),
  };
  const unlock = (token: string): void => {
    remember('admin', (api.token = token));
    revise();
  };
  const own = report.player?.id;
  return (
    <PageContext.Provider value={page}>
      {!!own && <Marker id={own} kind="own" label="You" />}
      {selected !== undefined && selected !== own && (
        <Marker id={selected} kind="selected" label={shortId(selected)} />
      )}
      <TopBar inspecting={inspecting} setInspecting={setInspecting} />
      {selected !== undefined && <EntityPanel key={selected} id={selected} />}
      <div class="middle">
        {viewer.notice && (
          <p class="notice" role="alert">
            {viewer.notice}
          </p>
        )}
        {report.state !== 'connected' && !status?.replay && report.trouble && (
          <p class="notice">{report.trouble}</p>
        )}
      </div>
      <footer>
        <CameraBar />
        {status?.replay ? <Timeline status={status} range={status.replay} /> : <PlayPanel />}
      </footer>
      {inspecting && <Inspector refusal={access.error?.message} unlock={unlock} />}
    </PageContext.Provider>
  );
}
