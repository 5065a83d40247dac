// How the panels get what they show.
import { createContext } from 'preact';
import { useContext, useEffect, useRef, useState } from 'preact/hooks';

import type { Api, ApiError, Schema, Status } from '../api';
import type { Editor } from '../editor';
import type { Viewer } from '../viewer';

export interface Page {
  viewer: Viewer;
  api: Api;
  editor: Editor;
  status?: Status;
  /** It is there while the admin token is good. */
  schema?: Schema;
  writable: boolean;
  /** It is writable, and no recording. */
  editable: boolean;
}

export const PageContext = createContext<Page | undefined>(undefined);

export function usePage(): Page {
  const page = useContext(PageContext);
  if (!page) throw new Error('a panel is outside the page');
  return page;
}

const HIDDEN_MS = 250;
/** With this many gone, a held list takes no new rows. */
const MAX_GONE_ROWS = 200;

export interface Polled<T> {
  value?: T;
  error?: ApiError;
  /** At which the value was asked for. */
  revision?: number;
}

/**
 * Asks again and again, never twice at once, and not while the tab is hidden. A new `key` forgets
 * the last answer; a new `revision` only asks again at once.
 */
export function usePoll<T>(
  key: unknown,
  revision: number,
  everyMs: number,
  ask: (() => Promise<T>) | undefined,
): Polled<T> {
  const [state, setState] = useState<Polled<T> & { key?: unknown }>({});
  useEffect(() => {
    if (!ask) return undefined;
    let timer: ReturnType<typeof setTimeout> | undefined;
    let stopped = false;
    const fail = (error: ApiError): void => {
      // While the server is away or busy, the last answer stays up.
      const passing = error.status === 0 || (error.status >= 500 && !error.outage);
      setState((last) => ({
        key,
        error,
        value: passing && last.key === key ? last.value : undefined,
      }));
    };
    const poll = async (): Promise<void> => {
      const { hidden } = document;
      if (!hidden) {
        await ask().then(
          (value) => stopped || setState({ key, value, revision }),
          (error: ApiError) => stopped || fail(error),
        );
      }
      if (!stopped) timer = setTimeout(() => void poll(), hidden ? HIDDEN_MS : everyMs);
    };
    void poll();
    return () => {
      stopped = true;
      clearTimeout(timer);
    };
  }, [key, revision, everyMs, !ask]);
  return ask && state.key === key ? state : {};
}

/** Polls one route of the inspector's, while there is a token for it. */
export function useRoute<T>(path: string, everyMs: number): Polled<T> {
  const { api, schema, editor } = usePage();
  return usePoll(path, editor.revision, everyMs, schema && (() => api.get<T>(path)));
}

/** Whether the pointer is over the element that is given the second of these. */
export function useHover(): [boolean, Record<'onPointerEnter' | 'onPointerLeave', () => void>] {
  const [over, setOver] = useState(false);
  return [over, { onPointerEnter: () => setOver(true), onPointerLeave: () => setOver(false) }];
}

export interface Row<T> {
  key: string;
  item: T;
  /** It is kept only so that the rows after it do not move. */
  gone: boolean;
}

/**
 * While it is `held`, no row moves: one that goes keeps its place, and a new one comes last. A new
 * `subject` starts afresh.
 */
export function useSteadyRows<T>(
  items: T[],
  keyOf: (item: T) => string,
  held: boolean,
  subject?: unknown,
): Row<T>[] {
  const last = useRef({ rows: [] as Row<T>[], subject });
  const keep = held && last.current.subject === subject;
  const rows = new Map(
    (keep ? last.current.rows : []).map((row) => [row.key, { ...row, gone: true }]),
  );
  for (const item of items) {
    const key = keyOf(item);
    if (!keep || rows.has(key) || rows.size < items.length + MAX_GONE_ROWS)
      rows.set(key, { key, item, gone: false });
  }
  last.current = { rows: [...rows.values()], subject };
  return last.current.rows;
}
