// The switch for navigation's ground. While it is on the page, it keeps the ground and the selected
// agent's path current in the 3D view.
import { Waypoints } from 'lucide-preact';
import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';

import type { Ground, GroundReport, PathReport } from '../ground';
import { count, sum } from './format';
import { usePage, usePoll } from './hooks';
import { Tool } from './widgets';

const GROUND_MS = 500;
const PATH_MS = 100;

function useGround(wanted: boolean): Ground | undefined {
  const { api, editor } = usePage();
  const last = useRef<Ground>();
  const ask = async (): Promise<Ground | undefined> => {
    const known = last.current;
    const report = await api.getPlain<GroundReport>(`ground?known=${known?.fingerprint ?? ''}`);
    return (last.current = 'unchanged' in report ? known : report);
  };
  return usePoll('ground', editor.revision, GROUND_MS, wanted ? ask : undefined).value;
}

function usePath(id: bigint | undefined): PathReport | undefined {
  const { api, editor } = usePage();
  const ask = (): Promise<PathReport> => api.getPlain(`entities/${id}/path`);
  return usePoll(id, editor.revision, PATH_MS, id === undefined ? undefined : ask).value;
}

function remarkOn({ grid, meshes }: Ground): string {
  const leftOut = sum(meshes.map(({ left_out }) => left_out));
  if (leftOut > 0) return `The meshes are too large: ${count(leftOut)} shapes are left out.`;
  return grid && grid.step > 1
    ? `The grid is too detailed: it shows one cell in ${grid.step} each way.`
    : '';
}

export function GroundSwitch(): JSX.Element {
  const { viewer } = usePage();
  const { navigation } = viewer.stage;
  const [shown, setShown] = useState(true);
  const ground = useGround(shown);
  const path = usePath(viewer.selected);
  const remark = ground ? remarkOn(ground) : '';
  useEffect(() => navigation.showGround(ground), [ground]);
  useEffect(() => navigation.showPath(path?.points ?? []), [path]);
  useEffect(() => (remark ? viewer.notify(remark, 'info') : undefined), [remark]);
  useEffect(
    () => () => {
      navigation.showGround(undefined);
      navigation.showPath([]);
    },
    [navigation],
  );
  return (
    <Tool
      icon={Waypoints}
      label="Navigation ground"
      pressed={shown}
      onClick={() => setShown(!shown)}
    />
  );
}
