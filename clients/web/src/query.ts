// What the words in the search box mean, and finding a page of the entities that match them.
import type { Api, Found, Schema } from './api';
import { indexOf, parseId } from './labels';

export const PAGE_SIZE = 50;
/** The server searches for no longer a text, in bytes. */
export const MAX_QUERY_LENGTH = 256;

export interface Results {
  /** The one that found them. */
  filter: string;
  entities: Found[];
  next: number | null;
  total?: number;
}

const filterOf = (parameters: Record<string, string>): string =>
  new URLSearchParams(parameters).toString();

/**
 * The filters that a query may mean, likeliest first. "Hero -HasTarget" names components, a label or
 * an id one entity, and "@3" an archetype. Other words are text, and so is whatever is in quotes.
 * "Player 1" is more likely a name than a component and a digit, so with any text in it, the whole
 * query is tried as text first.
 */
export function filtersFor(query: string, schema: Schema): string[] {
  const parameters: Record<string, string> = {};
  const append = (key: string, value: string, joint: string): void => {
    parameters[key] = key in parameters ? parameters[key] + joint + value : value;
  };
  for (const word of query.match(/"[^"]*"|[^\s,]+/g) ?? []) {
    const bare = word.replace(/^[-!]/, '');
    const component = schema.components.find(
      ({ name }) => name.toLowerCase() === bare.toLowerCase(),
    );
    const id = parseId(word);
    if (component) append(bare === word ? 'with' : 'without', component.name, ',');
    else if (/^@\d{1,9}$/.test(word)) parameters.archetype = word.slice(1);
    else if (id !== undefined) parameters.id = String(id);
    else append('text', word.replace(/^"(.*)"$/, '$1'), ' ');
  }
  const [byWords, asText] = [filterOf(parameters), filterOf({ text: query.trim() })];
  if (!query.trim() || byWords === asText) return [byWords];
  return 'text' in parameters ? [asText, byWords] : [byWords, asText];
}

/** One request looks at only so many entities, so a page may take several. */
async function findWith(api: Api, filter: string, from: number): Promise<Results> {
  const results: Results = { filter, entities: [], next: from };
  while (results.next !== null && results.entities.length < PAGE_SIZE) {
    const part: Omit<Results, 'filter'> = await api.get(
      `entities?${filter}&from=${results.next}&limit=${PAGE_SIZE - results.entities.length}`,
    );
    Object.assign(results, part, { entities: [...results.entities, ...part.entities] });
  }
  return results;
}

/** It uses the first of the filters that finds anything. */
export async function findPage(api: Api, filters: string[], from: number): Promise<Results> {
  const results = await findWith(api, filters[0], from);
  return results.entities.length > 0 || filters.length === 1
    ? results
    : findPage(api, filters.slice(1), from);
}

/** The entity that has this one's index now, if any. */
export async function findSuccessor(api: Api, id: bigint): Promise<Found | undefined> {
  return (await findWith(api, filterOf({ index: String(indexOf(id)) }), 0)).entities.at(0);
}
