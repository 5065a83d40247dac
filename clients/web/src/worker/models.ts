// Fetches the public assets that colliders name, and hands the page their triangles. It keeps the
// reason for each that cannot be drawn.
import type { Client, PublicAsset } from '@orrery/client';

import type { ModelForm } from '../instances';
import type { News, Report } from '../messages';
import { makeModel } from './model';

const MAX_ASSET_BYTES = 256 << 20;
const REASONS_SHOWN = 3;
/** A world can name any number of assets that it lacks. */
const MAX_UNLISTED = 1000;

interface Entry {
  form: ModelForm;
  asset: PublicAsset;
  /** It is asked for on this connection. */
  used: boolean;
  done: boolean;
  problem?: string;
}

export class Models {
  private client?: Client;
  private listed = new Map<string, PublicAsset>();
  private readonly entries = new Map<string, Entry>();
  private readonly unlisted = new Map<string, string>();

  constructor(
    private readonly post: (news: News, transfer?: ArrayBuffer[]) => void,
    private readonly changed: () => void,
  ) {}

  /** For each connection. What the page has stays, unless the name now stands for other bytes. */
  greet(client: Client): void {
    this.client = client;
    this.listed = new Map(client.welcome?.assets.map((asset) => [asset.name, asset]));
    this.unlisted.clear();
    for (const [key, entry] of this.entries) {
      entry.used = false;
      if (entry.done && this.listed.get(entry.asset.name)?.sha256 === entry.asset.sha256) continue;
      this.entries.delete(key);
      this.post({ kind: 'model', form: entry.form, asset: entry.asset.name });
    }
  }

  /** False if the page cannot have it. */
  ask(form: ModelForm, name: string): boolean {
    const asset = this.listed.get(name);
    if (!asset || asset.subScene || asset.size > MAX_ASSET_BYTES) {
      if (this.unlisted.size < MAX_UNLISTED) this.unlisted.set(name, whyNot(asset));
      return false;
    }
    const key = `${form} ${name}`;
    const known = this.entries.get(key);
    if (known) return (known.used = true);
    const entry = { form, asset, used: true, done: false };
    this.entries.set(key, entry);
    void this.load(key, entry);
    return true;
  }

  report(): Pick<Report, 'fetching' | 'undrawn'> {
    const entries = [...this.entries.values()].filter(({ used }) => used);
    const failed = entries.flatMap(({ asset, problem }) =>
      problem ? [[asset.name, problem]] : [],
    );
    const all = [...this.unlisted, ...failed];
    const reasons = all
      .slice(0, REASONS_SHOWN)
      .map(([name, why]) => `Cannot draw “${name}”: ${why}.`);
    return { fetching: entries.some(({ done }) => !done), undrawn: { reasons, count: all.length } };
  }

  private async load(key: string, entry: Entry): Promise<void> {
    const { form, asset } = entry;
    const { client } = this;
    try {
      const bytes = await client?.fetchAsset(asset.sha256);
      if (!bytes || this.entries.get(key) !== entry) return;
      const model = makeModel(form, bytes);
      this.post({ kind: 'model', form, asset: asset.name, model }, [
        model.vertices.buffer,
        model.triangles.buffer,
      ]);
    } catch (error) {
      // It is asked for again on the next connection.
      if (client?.state === 'closed') return;
      entry.problem = (error as Error).message;
    }
    entry.done = true;
    this.changed();
  }
}

function whyNot(asset?: PublicAsset): string {
  if (!asset) return 'the scene has no public asset of that name. Give it public = true';
  return asset.subScene
    ? 'sub-scenes have different files of that name'
    : `it has over ${MAX_ASSET_BYTES >> 20} MiB`;
}
