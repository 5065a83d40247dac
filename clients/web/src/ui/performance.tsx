// Plots of the server's tick time, and of the bytes that each component costs this page.
import type { JSX } from 'preact';

import { TRAFFIC_INTERVAL_MS, TRAFFIC_SAMPLES } from '../traffic';
import { AreaChart, colourOf, Legend } from './charts';
import { bytes, count, duration } from './format';
import { usePage, useRoute } from './hooks';
import { Figure } from './widgets';

const REFRESH_MS = 500;
const TICKS_PER_POINT = 6;
const [MEAN_COLOUR, PEAK_COLOUR] = [colourOf(0), '#2c4a70'];

const sum = (values: number[]): number => values.reduce((a, b) => a + b, 0);
const perSecond = (rate: number): string => `${bytes(rate)}/s`;

function TickTime(): JSX.Element {
  const { status } = usePage();
  const times = useRoute<{ milliseconds: number[] }>('ticks', REFRESH_MS).value?.milliseconds ?? [];
  const sorted = Float64Array.from(times).sort();
  const percentile = (share: number): string =>
    duration(sorted.at(Math.floor(share * (sorted.length - 1))) ?? 0);
  const rate = status?.tick_rate ?? 60;
  const runs = Array.from({ length: Math.ceil(times.length / TICKS_PER_POINT) }, (_, at) =>
    times.slice(at * TICKS_PER_POINT, (at + 1) * TICKS_PER_POINT),
  );
  const means = runs.map((run) => sum(run) / run.length);
  const excesses = runs.map((run, at) => Math.max(...run) - means[at]);
  return (
    <section class="block" aria-label="Tick time">
      <h3>Tick time</h3>
      <div class="figures">
        <Figure label="median" value={percentile(0.5)} />
        <Figure label="p99" value={percentile(0.99)} />
        <Figure label="budget" value={duration(1000 / rate)} />
        <Figure label="dropped" value={count(status?.dropped_ticks ?? 0)} />
      </div>
      <AreaChart
        layers={[
          { values: means, colour: MEAN_COLOUR },
          { values: excesses, colour: PEAK_COLOUR },
        ]}
        format={duration}
        seconds={times.length / rate}
      />
      <Legend
        entries={[
          { name: 'mean', colour: MEAN_COLOUR, value: duration(sum(times) / (times.length || 1)) },
          { name: 'slowest', colour: PEAK_COLOUR, value: percentile(1) },
        ]}
      />
    </section>
  );
}

function Bandwidth(): JSX.Element {
  const { viewer, status } = usePage();
  const layers = [...viewer.traffic.series]
    .filter(([, values]) => sum(values) > 0)
    .sort(([, a], [, b]) => sum(b) - sum(a))
    .map(([name, values], index) => ({
      name,
      values,
      colour: colourOf(index),
      value: perSecond(values.at(-1) ?? 0),
    }));
  const { roundTrip } = viewer.report;
  return (
    <section class="block" aria-label="Bandwidth">
      <h3>Bandwidth to this page, by component</h3>
      <div class="figures">
        <Figure label="in all" value={perSecond(viewer.traffic.total)} />
        <Figure label="round trip" value={roundTrip === undefined ? '–' : duration(roundTrip)} />
        <Figure label="clients" value={count(status?.clients ?? 0)} />
        <Figure label="sent to all" value={bytes(status?.bytes_sent ?? 0)} />
      </div>
      <AreaChart
        layers={layers}
        format={perSecond}
        seconds={(TRAFFIC_SAMPLES * TRAFFIC_INTERVAL_MS) / 1000}
      />
      <Legend entries={layers} />
    </section>
  );
}

export function Performance(): JSX.Element {
  return (
    <div class="scroll">
      <TickTime />
      <Bandwidth />
    </div>
  );
}
