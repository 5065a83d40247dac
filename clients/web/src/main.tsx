// Starts the page.
import './style.css';

import { render } from 'preact';

import { Api } from './api';
import { Stage } from './scene/stage';
import { takeSettings } from './settings';
import { App } from './ui/app';
import { Viewer } from './viewer';

declare global {
  interface Window {
    /** For the browser's console, and for tests. */
    orrery: Viewer;
  }
}

function start(root: HTMLElement, canvas: HTMLCanvasElement): void {
  const settings = takeSettings();
  addEventListener('hashchange', () => location.reload());
  try {
    window.orrery = new Viewer(new Stage(canvas), canvas, settings);
  } catch (error) {
    render(
      <p class="fatal">The viewer needs WebGL 2, and could not start: {String(error)}</p>,
      root,
    );
    return;
  }
  render(<App viewer={window.orrery} api={new Api(settings.admin, settings.world)} />, root);
}

const canvas = document.body.appendChild(document.createElement('canvas'));
canvas.ariaLabel = 'The world';
start(document.body.appendChild(document.createElement('main')), canvas);
