// What the address says after its `#`, which a browser never sends: `admin`, `token` and `world`.
// The two secrets are moved into the tab's own storage, so that a copied address has neither.

const SECRETS = ['admin', 'token'] as const;

export interface Settings {
  admin: string;
  token: string;
  world: string;
}

export function remember(name: (typeof SECRETS)[number], secret: string): void {
  sessionStorage.setItem(`orrery.${name}`, secret);
}

export function takeSettings(): Settings {
  // A token may have a plus sign, which must not turn into a space.
  const fragment = new URLSearchParams(location.hash.slice(1).replaceAll('+', '%2B'));
  const [admin, token] = SECRETS.map((name) => {
    const given = fragment.get(name);
    if (given !== null) remember(name, given);
    fragment.delete(name);
    return sessionStorage.getItem(`orrery.${name}`) ?? '';
  });
  const rest = fragment.toString();
  history.replaceState(null, '', location.pathname + (rest && `#${rest}`));
  return { admin, token, world: fragment.get('world') ?? '' };
}
