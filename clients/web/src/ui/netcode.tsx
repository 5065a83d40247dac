// Says whether the player is predicted, and has the switches that show what prediction hides.
import type { JSX } from 'preact';

import { LATENCIES } from '../messages';
import { usePage } from './hooks';
import { Figure, Switch } from './widgets';

export function NetcodePanel(): JSX.Element | null {
  const { viewer } = usePage();
  const { display, report, steering } = viewer;
  if (!viewer.showsNetcode || !report.prediction) return null;
  const { running, problem, checked, corrected } = report.prediction;
  const reason = !viewer.welcome?.predictor
    ? 'this world has no predicted systems'
    : (problem ?? (steering ? undefined : "the page has no keys for this world's input"));
  return (
    <section class="card netcode" aria-label="Prediction">
      <div class="line">
        <span class={running ? 'state good' : 'state'}>
          {running ? 'Predicted' : reason ? 'Not predicted' : 'Starting'}
        </span>
        <span class="hint">{Math.round(report.roundTrip ?? 0)} ms round trip</span>
      </div>
      {!running && reason && <p class="hint">{reason}</p>}
      <div class="line">
        <span>
          Add <kbd class="keys">L</kbd>
        </span>
        <div class="segments">
          {LATENCIES.map((latency) => (
            <button
              key={latency}
              class="tool"
              aria-pressed={display.latency === latency}
              onClick={() => viewer.setLatency(latency)}
            >
              {latency} ms
            </button>
          ))}
        </div>
      </div>
      {running && (
        <>
          <div class="line">
            <span>Show the confirmed pose</span>
            <Switch
              label="Show the confirmed pose"
              on={display.ghosts}
              onChange={(ghosts) => viewer.setDisplay({ ghosts })}
            />
          </div>
          <div class="figures">
            <Figure label="states checked" value={String(checked)} />
            <Figure label="corrected" value={String(corrected)} />
          </div>
        </>
      )}
    </section>
  );
}
