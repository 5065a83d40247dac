// What the address says after its `#`, which a browser never sends: `admin`, `token` and `world`.
// The two secrets are moved into the tab's own storage, so that a copied address has neither. It may
// also ask for a seat in a match.
import { load, save } from './storage';

export type Secret = 'admin' | 'token';

/** The server takes no longer one, of either kind. */
export const MAX_TOKEN_LENGTH = 4096;

/** With a `ticket` or a `resume` token it has a seat, and the `queue` is for the match after. */
export interface Seat {
  queue: string;
  isPrivate: boolean;
  code: string;
  ticket: string;
  resume: string;
}

export interface Settings {
  seat: Seat;
  admin: string;
  token: string;
  world: string;
  /** What was wrong with the address, if anything. */
  complaint: string;
}

const isToken = (text: string): boolean => text.length <= MAX_TOKEN_LENGTH && /^[ -~]*$/.test(text);

/** An empty one is forgotten. */
export function remember(name: Secret, secret: string): void {
  save('session', name, secret);
}

export const addressOf = (world: string): string => `#${new URLSearchParams({ world }).toString()}`;

export const queueAddress = (queue: string): string =>
  `?${new URLSearchParams({ queue }).toString()}`;

const NAMES = ['admin', 'token', 'world', 'queue', 'private', 'code', 'ticket', 'resume'];

export function takeSettings(): Settings {
  // A token may have a plus sign, which must not turn into a space.
  const fragment = new URLSearchParams(location.hash.slice(1).replaceAll('+', '%2B'));
  const query = new URLSearchParams(location.search);
  const world = fragment.get('world') ?? query.get('world') ?? '';
  let complaint = '';
  const take = (name: Secret): string => {
    const given = fragment.get(name);
    if (query.has(name)) complaint = `Put ${name}= after #, where no log sees it, and not after ?.`;
    if (given !== null && isToken(given)) {
      remember(name, given);
      return given;
    }
    if (given !== null)
      complaint = `The address's ${name}= takes up to ${MAX_TOKEN_LENGTH} ASCII characters.`;
    return load('session', name);
  };
  const [admin, token] = [take('admin'), take('token')];
  const unknown = [...fragment.keys()].find((name) => !NAMES.includes(name));
  if (unknown !== undefined)
    complaint = `The address takes admin, token and world, but not “${unknown.slice(0, 40)}”.`;
  const text = (name: string): string => fragment.get(name) ?? query.get(name) ?? '';
  const seat = {
    queue: text('queue'),
    isPrivate: fragment.has('private') || query.has('private'),
    code: text('code'),
    ticket: fragment.get('ticket') ?? '',
    resume: fragment.get('resume') ?? '',
  };
  // Reloading the page while it waits must ask for the same match.
  const request = new URLSearchParams({ queue: seat.queue });
  if (seat.isPrivate) request.set('private', '');
  if (seat.code) request.set('code', seat.code);
  const search = seat.queue && !seat.ticket && !seat.resume ? `?${request.toString()}` : '';
  history.replaceState(null, '', location.pathname + search + (world && addressOf(world)));
  return { admin, token, world, seat, complaint };
}
