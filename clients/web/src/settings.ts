// What the address says after its `#`, which a browser never sends: `admin`, `token` and `world`.
// The two secrets are moved into the tab's own storage, so that a copied address has neither.
import { load, save } from './storage';

export type Secret = 'admin' | 'token';

/** The server takes no longer one, of either kind. */
export const MAX_TOKEN_LENGTH = 4096;

export interface Settings {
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
  const unknown = [...fragment.keys()].find((name) => !['admin', 'token', 'world'].includes(name));
  if (unknown !== undefined)
    complaint = `The address takes admin, token and world, but not “${unknown.slice(0, 40)}”.`;
  history.replaceState(null, '', location.pathname + (world && addressOf(world)));
  return { admin, token, world, complaint };
}
