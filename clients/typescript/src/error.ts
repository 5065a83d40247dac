// Why a connection ended.

/** They are spelt out so that the package's types need none of the generated code. */
export type ReasonName =
  | 'Other'
  | 'ShuttingDown'
  | 'WrongVersion'
  | 'Malformed'
  | 'TooLarge'
  | 'Truncated'
  | 'TimedOut'
  | 'NotReading'
  | 'ServerFull'
  | 'Unauthorised'
  | 'Refused'
  | 'Kicked'
  | 'Replaced'
  | 'Expired'
  | 'NoWorld'
  | 'Reloading'
  | 'Moved'
  | 'Finished';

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
