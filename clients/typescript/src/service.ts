// A data feed or a backend. The world knows it by name, so it can go on after a restart of its own.
import * as frames from './client_messages.js';
import { type Limits, Member } from './member.js';

const LIMITS: Limits = { use: 'serviceCommand', data: 1 << 20, frame: 4 << 20, unanswered: 16_384 };

export class Service extends Member {
  /** @internal */
  constructor(
    private readonly name: string,
    settled: (error?: Error) => void,
  ) {
    super(LIMITS, settled);
  }

  /** @internal */
  protected joinFrame(): Uint8Array {
    return frames.join({ service: this.name });
  }
}
