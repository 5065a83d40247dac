// What a match of `skirmish` has over the 3D view: the round, the scores, and the player's health.
import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';

import { usePage } from '../ui/hooks';
import { Meter } from '../ui/widgets';
import type { Fighter, Match } from './match';

const MAX_ROWS = 6;

function clockOf(seconds: number): string {
  const whole = Math.ceil(seconds);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, '0')}`;
}

function Scores({ fighters, own }: { fighters: Fighter[]; own?: bigint }): JSX.Element {
  return (
    <table aria-label="Scores">
      <tr class="hint">
        <th>Player</th>
        <th>Kills</th>
        <th>Deaths</th>
      </tr>
      {fighters
        .filter(({ id }, rank) => rank < MAX_ROWS || id === own)
        .map(({ id, name, kills, deaths }) => (
          <tr key={id} class={id === own ? 'own' : ''}>
            <td>{name}</td>
            <td>{kills}</td>
            <td>{deaths}</td>
          </tr>
        ))}
    </table>
  );
}

function Health({ points, full }: NonNullable<Match['own']>): JSX.Element {
  const wounds = useRef({ points, count: 0 });
  const count = wounds.current.count + Number(points < wounds.current.points);
  wounds.current = { points, count };
  return (
    <>
      {count > 0 && <div key={count} class="hurt" />}
      <div class={points > full / 3 ? 'card health' : 'card health low'} aria-label="Health">
        <b>{points}</b>
        <Meter share={points / full} />
      </div>
    </>
  );
}

/** It goes inside the crosshair. Each new element plays its animation once. */
export function HitMarker(): JSX.Element | null {
  const { hits } = usePage().viewer.effects;
  return hits > 0 ? <i key={hits} class="hit" /> : null;
}

export function Hud({ match: { round, fighters, own } }: { match: Match }): JSX.Element {
  const { viewer } = usePage();
  const { result } = viewer.effects;
  const winner = fighters.find(({ id }) => id === result?.winner);
  return (
    <>
      <section class="card match">
        {round && (
          <div class="line">
            <b>{clockOf(round.secondsLeft)}</b>
            <span class="hint">
              Round {round.number}, first to {round.killsToWin}
            </span>
          </div>
        )}
        {fighters.length > 0 && <Scores fighters={fighters} own={viewer.own} />}
      </section>
      {own && <Health {...own} />}
      {own?.respawn !== undefined && <div class="dead" />}
      {result ? (
        <p class="banner">
          {winner ? `${winner.name} wins round ${result.number}` : `Round ${result.number} is over`}
        </p>
      ) : (
        !!own?.respawn && <p class="banner">Back in {Math.ceil(own.respawn)}</p>
      )}
    </>
  );
}
