// Cuts a stream of bytes into frames, however it was split on the way.
import type { Budget } from './budget.js';
import { checkLimit } from './error.js';

export const PREFIX_BYTES = 4;
const MAX_PAYLOAD = 256 << 20;

export class FrameReader {
  private readonly prefix = new Uint8Array(PREFIX_BYTES);
  private target = this.prefix;
  private filled = 0;

  constructor(private readonly budget: Budget) {}

  /** Yields each payload that these bytes complete, in memory of its own. */
  *read(bytes: Uint8Array): Generator<Uint8Array> {
    while (bytes.length > 0) {
      const part = bytes.subarray(0, this.target.length - this.filled);
      this.target.set(part, this.filled);
      this.filled += part.length;
      bytes = bytes.subarray(part.length);
      if (this.filled < this.target.length) return;

      const whole = this.target;
      this.filled = 0;
      this.target = whole === this.prefix ? new Uint8Array(this.payloadLength()) : this.prefix;
      if (whole !== this.prefix) yield whole;
    }
  }

  private payloadLength(): number {
    const length = new DataView(this.prefix.buffer).getUint32(0, true);
    this.budget.require(checkLimit(length, MAX_PAYLOAD, 'bytes in a frame'));
    return length;
  }
}
