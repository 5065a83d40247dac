// The worst of the recent delays, but for two. So steady jitter is allowed for in full, and a single
// stall does not leave the player with a long delay.

const MAX_SAMPLES = 256;
const ENOUGH_TO_SKIP_SOME = 10;

export class RecentPeak {
  value?: number;
  private samples: { time: number; delay: number }[] = [];

  /** Forgets those from more than `span` before `time`. */
  add(time: number, delay: number, span: number): void {
    this.samples = [...this.samples, { time, delay }]
      .filter((sample) => time - sample.time <= span)
      .slice(-MAX_SAMPLES);
    const worst = this.samples.map((sample) => sample.delay).sort((a, b) => b - a);
    this.value = worst[worst.length < ENOUGH_TO_SKIP_SOME ? 0 : 2];
  }
}
