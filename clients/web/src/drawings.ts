// Fetches what the systems draw, for as long as that is switched on. The server answers with each
// snapshot, and entities wait for those answers, so that both are shown as they were at one tick.
import type { Api, DrawingsReport } from './api';
import type { Stage } from './scene/stage';

/** Between requests, while the world stands still, the tab is hidden or the server is away. */
const IDLE_MS = 200;
/** Entities wait no longer than this for an answer. */
const PATIENCE_MS = 250;

/** Two answers that agree in this have the same shapes. */
const summaryOf = (report?: DrawingsReport): string =>
  JSON.stringify([
    report?.tick,
    report?.since,
    report?.systems.map(({ shapes, labels }) => [shapes.length, labels.length]),
  ]);

export class Drawings {
  /** The last answer. */
  report?: DrawingsReport;
  /** Why the last request failed. */
  error?: string;
  /** The systems that the user does not want to see. */
  readonly hidden = new Set<string>();

  private moving = false;
  /** Snapshots that are ahead of the shapes, oldest first. */
  private readonly held: { tick: number; show: () => void }[] = [];

  constructor(
    private readonly stage: Stage,
    private readonly api: Api,
  ) {}

  /** It goes on until the function that it returns is called. */
  watch(): () => void {
    let timer: ReturnType<typeof setTimeout> | undefined;
    let stopped = false;
    const poll = async (): Promise<void> => {
      const { hidden } = document;
      if (!hidden) {
        await this.api.getPlain<DrawingsReport>(`drawings?${this.query()}`).then(
          (report) => stopped || this.take(report),
          (error: Error) => stopped || this.take(undefined, error.message),
        );
      }
      if (!stopped) timer = setTimeout(() => void poll(), this.moving && !hidden ? 0 : IDLE_MS);
    };
    void poll();
    return () => {
      stopped = true;
      clearTimeout(timer);
      this.take(undefined);
    };
  }

  choose(system: string, shown: boolean): void {
    if (shown) this.hidden.delete(system);
    else this.hidden.add(system);
    this.show();
  }

  /** Calls `show`, for each snapshot in turn, once the shapes have got to its tick. */
  pace(tick: number, show: () => void): void {
    const snapshot = { tick, show };
    this.held.push(snapshot);
    this.release();
    if (this.held.length === 0) return;
    setTimeout(() => this.release(this.held.indexOf(snapshot) + 1), PATIENCE_MS);
  }

  private query(): string {
    const query = new URLSearchParams({ near: this.stage.rig.controls.target.toArray().join() });
    const names = this.report?.systems.map(({ name }) => name) ?? [];
    const shown = names.filter((name) => !this.hidden.has(name));
    if (shown.length < names.length && !shown.some((name) => name.includes(',')))
      query.set('systems', shown.join());
    return query.toString();
  }

  private take(report: DrawingsReport | undefined, error?: string): void {
    this.moving = !!report?.systems.length && report.tick !== this.report?.tick;
    const changed = summaryOf(report) !== summaryOf(this.report);
    [this.report, this.error] = [report, error];
    if (changed) this.show();
    this.release();
  }

  private show(): void {
    const systems = this.report?.systems.filter(({ name }) => !this.hidden.has(name)) ?? [];
    this.stage.gliding = systems.length === 0;
    this.stage.annotate(
      systems.flatMap(({ shapes }) => shapes),
      systems.flatMap(({ labels }) => labels),
    );
  }

  private release(overdue = 0): void {
    const { held, moving, report } = this;
    const reached = moving && report ? report.tick : Infinity;
    const due = held.filter(({ tick }, at) => at < overdue || tick <= reached).at(-1);
    for (const { show } of due ? held.splice(0, held.indexOf(due) + 1) : []) show();
  }
}
