// The world's clients. While this is open, their views are drawn on the ground.
import { ChevronLeft, ChevronRight, ScanEye, UserX } from 'lucide-preact';
import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';

import type { ClientInfo } from '../api';
import { labelOf } from '../labels';
import { extentOf } from '../viewer';
import { colourOf } from './charts';
import { count, duration, perSecond, plural } from './format';
import { useHover, usePage, useRoute, useSteadyRows } from './hooks';
import { Confirmation, Figure, Tool } from './widgets';

const REFRESH_MS = 1000;
const PAGE_SIZE = 50;

interface Listing {
  clients: ClientInfo[];
  total: number;
  next: number | null;
}

const nameOf = ({ name }: ClientInfo): string => name || 'unnamed';

/** A client keeps its colour while it is listed, and a new one gets the first that is free. */
function useColours(ids: string[]): (client: ClientInfo) => string {
  const ranks = useRef(new Map<string, number>()).current;
  for (const id of ranks.keys()) if (!ids.includes(id)) ranks.delete(id);
  for (const id of ids.filter((each) => !ranks.has(each))) {
    const taken = new Set(ranks.values());
    ranks.set(
      id,
      ids.findIndex((_, rank) => !taken.has(rank)),
    );
  }
  return ({ id }) => colourOf(ranks.get(id) ?? 0);
}

interface RowProps {
  client: ClientInfo;
  colour: string;
  gone: boolean;
  kick: () => void;
}

function ClientRow({ client, colour, gone, kick }: RowProps): JSX.Element {
  const { viewer, writable } = usePage();
  const { name, role, subject, address, entity, views, lag_ticks: lag } = client;
  const trip = client.round_trip_milliseconds;
  const bounded = views.map(extentOf).filter((extent) => extent !== undefined);
  const show = (): void => {
    const [minX, minZ, maxX, maxZ] = (['minX', 'minZ', 'maxX', 'maxZ'] as const).map((side) =>
      bounded.map((extent) => extent[side]),
    );
    viewer.director.frameGround({
      minX: Math.min(...minX),
      minZ: Math.min(...minZ),
      maxX: Math.max(...maxX),
      maxZ: Math.max(...maxZ),
    });
  };
  const sight = bounded.length < views.length ? 'sees everything' : plural(views.length, 'view');
  return (
    <li class={gone ? 'client gone' : 'client'} aria-label={nameOf(client)}>
      <div class="line">
        <i class="swatch" style={{ background: colour }} />
        <b title={name}>{nameOf(client)}</b>
        {name === viewer.name && <span class="chip">this page</span>}
        {entity && (
          <button class="chip" title="Select it" onClick={() => viewer.select(BigInt(entity))}>
            {labelOf(entity)}
          </button>
        )}
        <Tool
          icon={ScanEye}
          label="Show its views"
          disabled={gone || bounded.length === 0}
          onClick={show}
        />
        <Tool icon={UserX} label="Kick" disabled={gone || !writable} onClick={kick} />
      </div>
      <p class="hint">
        {gone ? 'has left' : [role, subject, address, sight].filter(Boolean).join(' · ')}
      </p>
      <div class="figures">
        <Figure label="round trip" value={trip === null ? '–' : duration(trip)} />
        <Figure label="bandwidth" value={perSecond(client.bytes_per_second)} />
        <Figure label="lag" value={lag === null ? '–' : plural(lag, 'tick')} />
      </div>
    </li>
  );
}

export function Clients(): JSX.Element {
  const { viewer, editor } = usePage();
  const [starts, setStarts] = useState([0]);
  const [kicking, setKicking] = useState<ClientInfo>();
  const [hovered, hover] = useHover();
  const path = `clients?from=${starts.at(-1)}&limit=${PAGE_SIZE}`;
  const { value, error } = useRoute<Listing>(path, REFRESH_MS);
  const rows = useSteadyRows(value?.clients ?? [], ({ id }) => id, hovered, path);
  const colourFor = useColours(rows.map(({ key }) => key));
  useEffect(() => {
    const others = value?.clients.filter(({ name }) => name !== viewer.name) ?? [];
    viewer.stage.outline(
      others.flatMap((client) => client.views.map((area) => ({ area, colour: colourFor(client) }))),
    );
    return () => viewer.stage.outline([]);
  }, [value]);
  return (
    <>
      <ul class="scroll" {...hover}>
        {rows.map(({ key, item, gone }) => (
          <ClientRow
            key={key}
            client={item}
            colour={colourFor(item)}
            gone={gone}
            kick={() => setKicking(item)}
          />
        ))}
      </ul>
      {error && <p class="empty">{error.message}</p>}
      <div class="footnote">
        <span>
          {value && value.total > value.clients.length && `${count(value.clients.length)} of `}
          {value && plural(value.total, 'client')}
        </span>
        <Tool
          icon={ChevronLeft}
          label="Previous page"
          repeats
          disabled={starts.length === 1}
          onClick={() => setStarts(starts.slice(0, -1))}
        />
        <Tool
          icon={ChevronRight}
          label="Next page"
          repeats
          disabled={!value?.next}
          onClick={() => setStarts([...starts, value?.next ?? 0])}
        />
      </div>
      {kicking && (
        <Confirmation
          title={`Kick ${nameOf(kicking)}?`}
          action="Kick"
          act={() => editor.send('POST', `clients/${encodeURIComponent(kicking.id)}/kick`, {})}
          close={() => setKicking(undefined)}
        >
          {kicking.role === 'player' && 'Its player leaves the world for good. '}It is not banned,
          so it may connect again.
        </Confirmation>
      )}
    </>
  );
}
