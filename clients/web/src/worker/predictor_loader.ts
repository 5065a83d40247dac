// Gets the world's predictor for a client, and knows why if there is none.
import { fetchPredictor, type Predictor, type Welcome } from '@orrery/client';

import type { Report } from '../messages';

export class PredictorLoader {
  predictor?: Predictor;
  private failure?: string;
  /** It asks once for each run of the world, because a reload may bring another version. */
  private attempt?: { epoch: bigint; done: Promise<void> };

  constructor(
    private readonly address: string,
    public world: string,
  ) {}

  /** The predictor, while that predicts. */
  get running(): Predictor | undefined {
    const { predictor } = this;
    return predictor && !predictor.problem && predictor.status.tick > 0 ? predictor : undefined;
  }

  /** It never rejects. */
  async load({ epoch }: Welcome): Promise<void> {
    if (this.predictor && !this.predictor.problem) return;
    if (this.attempt?.epoch !== epoch) this.attempt = { epoch, done: this.fetch() };
    await this.attempt.done;
  }

  report(): Report['prediction'] {
    const { checked = 0, corrected = 0 } = this.predictor?.status ?? {};
    const problem = this.predictor?.problem ?? this.failure;
    return { running: !!this.running, problem, checked, corrected };
  }

  private async fetch(): Promise<void> {
    try {
      this.predictor = await fetchPredictor(this.address, this.world);
      this.failure = undefined;
    } catch (error) {
      this.failure = (error as Error).message;
    }
  }
}
