// What the page keeps in the browser: for this tab (`session`), or for all of them (`local`). Behind
// a proxy several servers may share an origin, so each key has the page's path in it. A browser that
// refuses storage only makes the page forget.

type Place = 'session' | 'local';

const keyOf = (name: string): string => `orrery${new URL('.', location.href).pathname}${name}`;

export function load(place: Place, name: string): string {
  try {
    return window[`${place}Storage`].getItem(keyOf(name)) ?? '';
  } catch {
    return '';
  }
}

/** An empty value removes it. */
export function save(place: Place, name: string, value: string): void {
  try {
    const storage = window[`${place}Storage`];
    if (value) storage.setItem(keyOf(name), value);
    else storage.removeItem(keyOf(name));
  } catch {
    // The page works without it, until it is loaded again.
  }
}
