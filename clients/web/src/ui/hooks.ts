// How the panels get what they show.
import { createContext } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';

import type { Api, ApiError, Schema, Status } from '../api';
import type { Viewer } from '../viewer';

export interface Page {
  viewer: Viewer;
  api: Api;
  status?: Status;
  /** It is there while the admin token is good. */
  schema?: Schema;
  writable: boolean;
  /** It grows with each change that this page makes. */
  revision: number;
  /** Sends a change. If that is refused it shows why, and gives nothing. */
  change: <T>(method: string, path: string, body?: object) => Promise<T | undefined>;
}

export const PageContext = createContext<Page | undefined>(undefined);

export function usePage(): Page {
  const page = useContext(PageContext);
  if (!page) throw new Error('a panel is outside the page');
  return page;
}

const HIDDEN_MS = 250;

export interface Polled<T> {
  value?: T;
  error?: ApiError;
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
      const passing = error.status === 0 || error.status === 503;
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
          (value) => stopped || setState({ key, value }),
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
  const { api, schema, revision } = usePage();
  return usePoll(path, revision, everyMs, schema && (() => api.get<T>(path)));
}
