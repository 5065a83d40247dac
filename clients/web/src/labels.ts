// An entity's label, such as `#22·11`: its index, and its generation unless that is the first. Its
// id is its generation times 2^32, plus its index.

export const indexOf = (id: bigint | string): bigint => BigInt.asUintN(32, BigInt(id));

export function labelOf(id: bigint | string): string {
  const generation = BigInt(id) >> 32n;
  return `#${indexOf(id)}${generation > 1n ? `·${generation}` : ''}`;
}

/** Takes a label, with a full stop for its dot if need be, or a whole id. */
export function parseId(text: string): bigint | undefined {
  const label = /^#(\d{1,10})(?:[·.](\d{1,10}))?$/.exec(text);
  const [index, generation] = [BigInt(label?.[1] ?? 0), BigInt(label?.[2] ?? 1)];
  if (label && index < 2n ** 32n)
    return generation > 0n && generation < 2n ** 32n ? (generation << 32n) | index : undefined;
  const id = BigInt(/^#?([1-9]\d{9,19})$/.exec(text)?.[1] ?? 0);
  return id >= 2n ** 32n && id < 2n ** 64n ? id : undefined;
}
