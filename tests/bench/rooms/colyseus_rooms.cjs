// The rooms benchmark's peer: the game of room_server.cpp on a Colyseus server, and its players.
//
//   node colyseus_rooms.cjs server            prints its port
//   node colyseus_rooms.cjs players PORT ROOMS
//
// The players print a line once all have joined, and at each SIGUSR2 one with the number of states
// that they have received. At SIGTERM each compares its state with the server's, and the exit code
// says whether all were right.
'use strict';

const { setImmediate } = require('node:timers');

const MOVERS = 100;
const PLAYERS = 2;
const EDGE = 5;
const DT = 0.05;
const STICK = 1;

const say = (line) => process.stdout.write(`${line}\n`);
const places = (state) => [...state.things].flatMap(({ x, z }) => [Math.fround(x), Math.fround(z)]);

async function serve() {
  const { Room, Server } = require('@colyseus/core');
  const { schema, t } = require('@colyseus/schema');
  const { WebSocketTransport } = require('@colyseus/ws-transport');
  const Thing = schema({ x: t.float32(), z: t.float32() }, 'Thing');
  const State = schema({ things: t.array(Thing) }, 'State');

  // The game's own numbers are in plain objects, so that the schema is only ever written.
  class Match extends Room {
    maxClients = PLAYERS;
    movers = [];
    walkers = [];
    asking = [];

    onCreate() {
      this.state = new State();
      const anywhere = () => (2 * Math.random() - 1) * EDGE;
      while (this.movers.length < MOVERS) {
        this.movers.push(this.spawn(anywhere(), anywhere()));
      }
      this.onMessageBytes(STICK, ({ userData }, bytes) => {
        const view = new DataView(bytes.buffer, bytes.byteOffset);
        userData.dx = Math.max(-1, Math.min(1, view.getFloat32(0, true)));
        userData.dz = Math.max(-1, Math.min(1, view.getFloat32(4, true)));
      });
      this.onMessage('truth', (client) => this.asking.push(client));
      // One timer both simulates and sends.
      this.setTimestep(() => this.step(), 1000 * DT);
      this.patchRate = null;
    }

    onJoin(client) {
      client.userData = this.spawn(0, 0);
      this.walkers.push(client.userData);
    }

    spawn(x, z) {
      const thing = new Thing();
      thing.x = x;
      thing.z = z;
      this.state.things.push(thing);
      return { thing, x, z, dx: 0, dz: 0 };
    }

    step() {
      for (const mover of this.movers) {
        if (Math.random() < 2 * DT || (mover.dx === 0 && mover.dz === 0)) {
          const angle = 2 * Math.PI * Math.random();
          mover.dx = Math.cos(angle);
          mover.dz = Math.sin(angle);
        }
        if (Math.abs(mover.x + mover.dx * DT) > EDGE) mover.dx = -mover.dx;
        if (Math.abs(mover.z + mover.dz * DT) > EDGE) mover.dz = -mover.dz;
        advance(mover);
      }
      for (const walker of this.walkers) advance(walker);
      this.broadcastPatch();
      while (this.asking.length > 0) this.asking.pop().send('truth', places(this.state));
    }
  }

  function advance(body) {
    body.thing.x = body.x += body.dx * DT;
    body.thing.z = body.z += body.dz * DT;
  }

  const transport = new WebSocketTransport();
  const server = new Server({ transport, greet: false });
  server.define('match', Match);
  await server.listen(0, '127.0.0.1');
  say(transport.server.address().port);
}

async function play(port, rooms) {
  // Node's own WebSocket is slower than the SDK's fallback, and the players share the machine.
  delete globalThis.WebSocket;
  const { Client } = require('@colyseus/sdk');
  const client = new Client(`ws://127.0.0.1:${port}`);
  const players = [];
  let states = 0;

  function steer(room) {
    let turn = 0;
    room.onStateChange(() => {
      ++states;
      turn += 0.1;
      const stick = Float32Array.of(Math.cos(turn), Math.sin(turn));
      room.sendBytes(STICK, new Uint8Array(stick.buffer));
    });
    players.push(room);
    return room;
  }

  while (players.length < rooms * PLAYERS) {
    const { roomId } = steer(await client.create('match'));
    for (let seat = 1; seat < PLAYERS; ++seat) steer(await client.joinById(roomId));
  }
  const isFull = (room) => room.state?.things?.length === MOVERS + PLAYERS;
  while (!players.every(isFull)) await new Promise(setImmediate);

  const firstPlaces = players.map((room) => places(room.state));
  const isRight = (room, index) =>
    new Promise((resolve) => {
      room.onMessage('truth', (truth) => {
        const [seen, first] = [places(room.state), firstPlaces[index]];
        const moved = (at) => seen[at] !== first[at] || seen[at ^ 1] !== first[at ^ 1];
        resolve(isFull(room) && seen.every((value, at) => value === truth[at] && moved(at)));
      });
      room.send('truth');
    });
  process.on('SIGUSR2', () => say(states));
  process.on('SIGTERM', async () => {
    process.exit((await Promise.all(players.map(isRight))).every(Boolean) ? 0 : 1);
  });
  say(states);
}

const [role, port, rooms] = process.argv.slice(2);
(role === 'server' ? serve() : play(port, Number(rooms))).catch((error) => {
  process.stderr.write(`${error.stack}\n`);
  process.exit(1);
});
