// For a player, holds each picture back until the render tick reaches it. So the page knows the very
// tick that it draws, which each input then names.
import type { Picture } from '../instances';
import type { Interval } from '../messages';

/** A hidden tab draws no frames, and must not pile pictures up. */
const MAX_WAITING = 64;

export class Playhead {
  /** What is drawn, with its fraction. It is always within `shown`. */
  tick = 0;
  /** Nothing while pictures are shown as they come. */
  shown?: Interval;
  private newest?: Interval;
  private waiting: { picture: Picture; interval: Interval }[] = [];
  private movingUntil = 0;

  constructor(private readonly show: (picture: Picture) => void) {}

  /** Some change has yet to be drawn in full. */
  get moving(): boolean {
    return !!this.shown && this.tick < this.movingUntil;
  }

  /** `moves` says that something which is not in the picture moves in its interval. */
  add(picture: Picture, interval?: Interval, moves = false): void {
    const changes = moves || Object.keys(picture).length > 0;
    if (interval && interval.origin === this.newest?.origin && interval.to >= this.newest.to) {
      this.waiting.push({ picture, interval });
      if (this.waiting.length > MAX_WAITING) this.seek(this.waiting[0].interval.from);
    } else {
      this.seek(Infinity);
      this.show(picture);
      [this.shown, this.tick, this.movingUntil] = [interval, interval?.from ?? 0, 0];
    }
    this.newest = interval;
    if (interval && changes) this.movingUntil = interval.to;
  }

  /** Takes the page's clock, in milliseconds. */
  advance(now: number): void {
    const { newest } = this;
    if (newest) this.seek(newest.renderTick + ((now - newest.at) * newest.rate) / 1000);
  }

  /** It never goes back, and goes no further than the last snapshot. */
  seek(tick: number): void {
    const wanted = Math.max(this.tick, tick);
    const later = this.waiting.findIndex(({ interval }) => interval.from > wanted);
    for (const { picture, interval } of this.waiting.splice(0, later < 0 ? Infinity : later)) {
      this.show(picture);
      this.shown = interval;
    }
    if (this.shown) this.tick = Math.min(wanted, this.shown.to);
  }
}
