// A data feed or a backend. The world knows it by name, so it can go on after a restart of its own.
import * as frames from './client_messages';
import { type Limits, Member } from './member';
import type { Answer } from './server_messages';
import type { Fields } from './values';

const LIMITS: Limits = { use: 'serviceCommand', data: 1 << 20, frame: 4 << 20, unanswered: 16_384 };

export class Service extends Member {
  /** @internal */
  constructor(
    private readonly name: string,
    settled: (error?: Error) => void,
  ) {
    super(LIMITS, settled);
  }

  /** The highest sequence number in use. A service that restarts goes on from here. */
  get lastCommand(): number {
    return this.sequence;
  }

  /**
   * Settles with the server's answer, also across a lost connection. A rejection is an answer.
   * `sequence` may be a rising number of your own, such as an offset in a feed's source.
   */
  command(
    name: string,
    fields: Fields = {},
    data?: Uint8Array,
    sequence?: number,
  ): Promise<Answer> {
    return this.queue(name, fields, data, sequence);
  }

  /** @internal */
  protected joinFrame(): Uint8Array {
    return frames.join({ service: this.name });
  }
}
