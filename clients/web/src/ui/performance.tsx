// Plots of the server's tick time, and of the bytes that each component costs.
import type { JSX } from 'preact';
import { useMemo, useRef, useState } from 'preact/hooks';

import type { BandwidthReport } from '../api';
import { OVERHEAD, RateHistory, TRAFFIC_INTERVAL_MS, TRAFFIC_SAMPLES } from '../traffic';
import { AreaChart, colourOf, Legend } from './charts';
import { bytes, count, duration, perSecond, sum } from './format';
import { usePage, useRoute } from './hooks';
import { Figure } from './widgets';

const REFRESH_MS = 500;
const SERVER_SAMPLES = 25;
const BETWEEN_MEASUREMENTS_MS = 200;
const TICKS_PER_POINT = 6;
const [MEAN_COLOUR, PEAK_COLOUR] = [colourOf(0), '#2c4a70'];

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

function RateChart({ history, seconds }: { history: RateHistory; seconds: number }): JSX.Element {
  // A component keeps its colour when another overtakes it.
  const layers = [...history.series]
    .filter(([, values]) => values.some((value) => value > 0))
    .map(([name, values]) => ({
      name,
      values,
      colour: colourOf(history.rankOf(name)),
      value: perSecond(values.at(-1) ?? 0),
    }))
    .sort((a, b) => sum(b.values) - sum(a.values));
  return (
    <>
      <AreaChart layers={layers} format={perSecond} seconds={seconds} />
      <Legend entries={layers} />
    </>
  );
}

function ToAllClients(): JSX.Element {
  const { status } = usePage();
  const history = useRef(new RateHistory(SERVER_SAMPLES)).current;
  // The server measures for a second before it answers.
  const { value, error } = useRoute<BandwidthReport>('bandwidth', BETWEEN_MEASUREMENTS_MS);
  useMemo(() => {
    if (!value) return;
    const rates = value.components.map((each) => [each.name, each.bytes_per_second] as const);
    history.add(new Map([[OVERHEAD, value.other_bytes_per_second], ...rates]));
  }, [value]);
  return (
    <>
      <div class="figures">
        <Figure label="in all" value={value ? perSecond(value.bytes_per_second) : '–'} />
        <Figure label="clients" value={count(status?.clients ?? 0)} />
        <Figure label="sent so far" value={bytes(status?.bytes_sent ?? 0)} />
      </div>
      <RateChart
        history={history}
        seconds={SERVER_SAMPLES * (1 + BETWEEN_MEASUREMENTS_MS / 1000)}
      />
      {error && <p class="refusal">{error.message}</p>}
    </>
  );
}

function ToThisPage(): JSX.Element {
  const { traffic, report } = usePage().viewer;
  const { roundTrip } = report;
  return (
    <>
      <div class="figures">
        <Figure label="in all" value={perSecond(traffic.total)} />
        <Figure label="round trip" value={roundTrip === undefined ? '–' : duration(roundTrip)} />
        <Figure label="received so far" value={bytes(report.bytesReceived)} />
      </div>
      <RateChart
        history={traffic.history}
        seconds={(TRAFFIC_SAMPLES * TRAFFIC_INTERVAL_MS) / 1000}
      />
    </>
  );
}

function Bandwidth(): JSX.Element {
  const [toAll, setToAll] = useState(true);
  return (
    <section class="block" aria-label="Bandwidth">
      <header class="line">
        <h3>Bandwidth</h3>
        <button class="tool" aria-pressed={toAll} onClick={() => setToAll(true)}>
          To all clients
        </button>
        <button class="tool" aria-pressed={!toAll} onClick={() => setToAll(false)}>
          To this page
        </button>
      </header>
      {toAll ? <ToAllClients /> : <ToThisPage />}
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
