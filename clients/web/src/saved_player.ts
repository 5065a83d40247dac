// The secret that gets a world's player back. A tab takes its own back by itself. The browser's
// newest is only offered to other tabs, because taking it ends the game in the tab that has it.
import { load, save } from './storage';

const OFFER_MS = 24 * 60 * 60 * 1000;

export class SavedPlayer {
  private readonly name: string;

  constructor(world: string) {
    this.name = `player:${world}`;
  }

  get own(): string {
    return load('session', this.name);
  }

  get offered(): string {
    const [savedAt, token = ''] = load('local', this.name).split(' ');
    return Date.now() - Number(savedAt) < OFFER_MS ? token : '';
  }

  keep(token: string): void {
    save('session', this.name, token);
    save('local', this.name, `${Date.now()} ${token}`);
  }

  /** It leaves a newer one alone, which another tab may have saved. */
  forget(token: string): void {
    if (this.own === token) save('session', this.name, '');
    if (this.offered === token) save('local', this.name, '');
  }
}
