// Starts the page.
import './style.css';

import { render } from 'preact';

import { Api } from './api';
import { Editor } from './editor';
import { bindShortcuts } from './keyboard';
import { Stage } from './scene/stage';
import { takeSettings } from './settings';
import { App } from './ui/app';
import { ignoreRepeatedPresses } from './ui/presses';
import { Viewer } from './viewer';

declare global {
  interface Window {
    /** For the browser's console, and for tests. */
    orrery: Viewer;
  }
}

function start(root: HTMLElement, canvas: HTMLCanvasElement): void {
  const settings = takeSettings();
  const api = new Api(settings.admin, settings.world);
  let viewer: Viewer;
  try {
    window.orrery = viewer = new Viewer(new Stage(canvas), api, settings);
  } catch (error) {
    render(
      <p class="fatal">The viewer needs WebGL 2, and could not start: {String(error)}</p>,
      root,
    );
    return;
  }
  const editor = new Editor(api, viewer);
  viewer.notify(settings.complaint);
  // A restarted server prints an address with a new token, and opening that must not end a game.
  addEventListener('hashchange', () => {
    // Only a page that starts afresh can take a seat, so that must stay in the address.
    if (/[#&](ticket|resume|queue)=/.test(location.hash)) return location.reload();
    const { admin, token, world, complaint } = takeSettings();
    if (world !== api.world) return location.reload();
    api.token = admin;
    if (token !== viewer.token) viewer.connect(token);
    viewer.notify(complaint);
  });
  bindShortcuts(viewer, () => void editor.undo());
  ignoreRepeatedPresses(root);
  render(<App viewer={viewer} api={api} editor={editor} />, root);
}

const canvas = document.body.appendChild(document.createElement('canvas'));
canvas.ariaLabel = 'The world';
start(document.body.appendChild(document.createElement('main')), canvas);
