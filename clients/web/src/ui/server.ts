// What the page knows of the server over HTTP, and the one word that sums that up with the state of
// the connection.
import { useEffect, useRef } from 'preact/hooks';

import type { Api, Outage, Schema, Status } from '../api';
import type { Report } from '../messages';
import { usePoll } from './hooks';

const STATUS_MS = 400;
const ACCESS_MS = 10_000;
/** Beyond the length of a tick. */
const STALLED_SECONDS = 2;

export interface Server {
  status?: Status;
  /** The editor's revision when `status` was asked for. */
  statusRevision?: number;
  /** The last request for the status had an answer. */
  answers: boolean;
  /** The world's thread hangs, though the server answers. */
  stalled: boolean;
  schema?: Schema;
  /** Why the admin token was refused. */
  refusal?: string;
  /** It is kept until a world runs again, because a server ends with its last world. */
  outage?: Outage;
}

export function useServer(api: Api, revision: number, connected: boolean): Server {
  const known = useRef<{ outage?: Outage }>({}).current;
  useEffect(() => {
    api.onOutage = (outage) => {
      const same = outage.world_state === known.outage?.world_state;
      known.outage = {
        ...outage,
        failure: outage.failure ?? (same ? known.outage?.failure : undefined),
      };
    };
  }, [api]);
  const status = usePoll('status', revision, STATUS_MS, async () => {
    const before = known.outage;
    const answer = await api.get<Status>('status');
    // An answer that was on its way as the world failed does not show that it runs again.
    if (known.outage === before) known.outage = undefined;
    return answer;
  });
  const access = usePoll(
    api.token,
    Number(connected) + 2 * Number(!known.outage),
    ACCESS_MS,
    api.token ? () => api.get<Schema>('schema') : undefined,
  );
  // Only a failure is still of interest once the server has gone.
  const gone = status.error !== undefined && !status.error.outage;
  const outage = gone && known.outage?.world_state !== 'failed' ? undefined : known.outage;
  const { silent_seconds = 0, tick_rate = 1 } = status.value ?? {};
  const refused = access.error && [401, 403].includes(access.error.status);
  return {
    status: status.value,
    statusRevision: status.revision,
    answers: !status.error,
    stalled: silent_seconds > STALLED_SECONDS + 1 / tick_rate,
    schema: access.value,
    refusal: refused ? access.error?.message : undefined,
    outage,
  };
}

export interface Condition {
  word: string;
  tone: 'good' | 'held' | 'waiting' | 'bad';
}

const OUTAGES: Record<Outage['world_state'], Condition> = {
  missing: { word: 'No such world', tone: 'bad' },
  failed: { word: 'Failed', tone: 'bad' },
  loading: { word: 'Loading', tone: 'waiting' },
  stopping: { word: 'Stopping', tone: 'waiting' },
};

export function conditionOf(server: Server, report: Report): Condition {
  const { state, silent, trouble } = report;
  const { status, outage } = server;
  if (report.waiting) return { word: 'Waiting', tone: 'waiting' };
  if (report.finished !== undefined) return { word: 'Ended', tone: 'held' };
  if (outage) return OUTAGES[outage.world_state];
  if (state === 'closed')
    return { word: trouble?.reason === 'Unauthorised' ? 'Locked' : 'Disconnected', tone: 'bad' };
  if (state === 'connecting') return { word: 'Connecting', tone: 'waiting' };
  if (silent) return { word: 'No answer', tone: 'bad' };
  // To go back in a recording, the server replaces the world and ends its connections.
  if (status?.replay && server.answers && (status.replay.seeking || state === 'reconnecting'))
    return { word: 'Seeking', tone: 'held' };
  if (state === 'reconnecting') return { word: 'Reconnecting', tone: 'waiting' };
  if (server.stalled) return { word: 'Stalled', tone: 'bad' };
  if (status?.paused) return { word: 'Paused', tone: 'held' };
  return status?.replay ? { word: 'Replay', tone: 'held' } : { word: 'Live', tone: 'good' };
}
