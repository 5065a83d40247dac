// A decoder takes a leading U+FEFF for a file's byte order mark, and drops it, unless told not to.
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

export function fromUtf8(bytes: Uint8Array): string {
  return decoder.decode(bytes);
}
