// Why a connection ended.
import type { Reason } from './wire';

export type ReasonName = keyof typeof Reason;

/** The server broke the protocol, or said goodbye. */
export class ProtocolError extends Error {
  constructor(
    message: string,
    readonly reason: ReasonName = 'Malformed',
  ) {
    super(message);
    this.name = 'ProtocolError';
  }
}

export function checkLimit(count: number, limit: number, what: string): number {
  if (!(count >= 0 && count <= limit)) {
    throw new ProtocolError(`${count} ${what} are more than the limit of ${limit}`, 'TooLarge');
  }
  return count;
}
