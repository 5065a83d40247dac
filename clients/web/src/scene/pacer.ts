// Draws only when something has changed, and never ahead of the GPU. If frames are slow it rests
// between them, so that the rest of the page still answers.

const SLOW_FRAME_MS = 50;
const LONGEST_REST_MS = 500;

export class Pacer {
  /** How many have been drawn. */
  frames = 0;
  /** Something has changed since the last. */
  wanted = false;
  private busy = false;
  private slow = true;

  /** `draw` returns true while there is movement left to show. */
  constructor(
    private readonly gl: WebGL2RenderingContext,
    private readonly draw: () => boolean,
  ) {}

  request(): void {
    this.wanted = true;
    if (this.busy) return;
    this.busy = true;
    requestAnimationFrame(() => this.frame());
  }

  private frame(): void {
    const began = performance.now();
    this.wanted = false;
    if (this.draw()) this.wanted = true;
    this.frames++;
    const fence = this.gl.fenceSync(this.gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
    requestAnimationFrame(() => this.await(fence, began));
  }

  private await(fence: WebGLSync | null, began: number): void {
    const { gl } = this;
    const took = performance.now() - began;
    const drawing = fence && gl.getSyncParameter(fence, gl.SYNC_STATUS) === gl.UNSIGNALED;
    // A fast GPU may be a frame behind, and waiting for it would halve the rate.
    if (drawing && (took > SLOW_FRAME_MS / 2 || this.slow)) {
      requestAnimationFrame(() => this.await(fence, began));
      return;
    }
    gl.deleteSync(fence);
    if (!drawing) this.slow = took > SLOW_FRAME_MS;
    if (this.slow) setTimeout(() => this.next(), Math.min(took, LONGEST_REST_MS));
    else this.next();
  }

  private next(): void {
    if (this.wanted) this.frame();
    else this.busy = false;
  }
}
