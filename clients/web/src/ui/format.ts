// Numbers for people.

export const count = (value: number): string => Math.round(value).toLocaleString('en');

export const plural = (value: number, one: string, many = `${one}s`): string =>
  `${count(value)} ${value === 1 ? one : many}`;

export function bytes(value: number): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(1, value)) / 3));
  const scaled = value / 1000 ** power;
  return `${scaled.toFixed(power > 0 && scaled < 100 ? 1 : 0)} ${['B', 'kB', 'MB', 'GB'][power]}`;
}

export function duration(milliseconds: number): string {
  return milliseconds < 1
    ? `${(1000 * milliseconds).toFixed(0)} µs`
    : `${milliseconds.toFixed(milliseconds < 10 ? 2 : 1)} ms`;
}

export function clock(seconds: number): string {
  return `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(1).padStart(4, '0')}`;
}

export const perSecond = (rate: number): string => `${bytes(rate)}/s`;

export const sum = (values: number[]): number => values.reduce((a, b) => a + b, 0);
