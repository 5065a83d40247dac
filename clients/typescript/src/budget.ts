// A few packed bytes can stand for millions of values, so memory is counted before it is taken.
import { checkLimit } from './error.js';

export class Budget {
  private used = 0;

  constructor(private readonly limit: number) {}

  /** Throws unless there is room. */
  require(bytes: number): void {
    checkLimit(this.used + bytes, this.limit, 'bytes of memory');
  }

  /** A negative number gives bytes back. */
  take(bytes: number): void {
    this.require(bytes);
    this.used += bytes;
  }
}
