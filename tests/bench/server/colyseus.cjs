// The replication benchmark's peer: @colyseus/schema, driven by colyseus.cpp.
//
//   node colyseus.cjs MOVERS float32|quantized [X,Z,SIDE]...
//
// Each request on stdin is one byte, and then every mover's x and z as float32. For "s" it takes
// them as a snapshot, and answers with its CPU seconds and bytes so far. For "c" it answers with how
// many movers its first client has wrong. With views, each is one client with a StateView.
'use strict';

const fs = require('node:fs');
const { Decoder, Encoder, StateView, schema, t } = require('@colyseus/schema');

const count = Number(process.argv[2]);
const quantized = process.argv[3] === 'quantized';
const areas = process.argv.slice(4).map((text) => text.split(',').map(Number));

const edge = Math.sqrt(count) / 2;
const tolerance = quantized ? (2 * edge) / 65535 : 0;
const coordinate = () => (quantized ? t.quantized({ min: -edge, max: edge }) : t.float32());
const Mover = schema({ x: coordinate(), z: coordinate() }, 'Mover');
const State = schema({ movers: areas.length ? t.array(Mover).view() : t.array(Mover) }, 'State');

const places = new Float32Array(2 * count);

function fill(bytes) {
  for (let filled = 0; filled < bytes.length; ) {
    const size = fs.readSync(0, bytes, filled, bytes.length - filled);
    if (size === 0) process.exit(0);
    filled += size;
  }
}

function nextRequest() {
  const kind = Buffer.alloc(1);
  fill(kind);
  fill(new Uint8Array(places.buffer));
  return kind.toString();
}

function assign(movers) {
  for (let index = 0; index < count; ++index) {
    movers[index].x = places[2 * index];
    movers[index].z = places[2 * index + 1];
  }
}

nextRequest();
Encoder.BUFFER_SIZE = 64 * count + 65536;
const state = new State();
const encoder = new Encoder(state);
const movers = Array.from({ length: count }, () => new Mover());
assign(movers);
for (const mover of movers) state.movers.push(mover);

// Views are filled once. Keeping them current would cost Colyseus more, and is not counted.
const inside = ([x, z, side]) => (mover) =>
  Math.abs(mover.x - x) <= side / 2 && Math.abs(mover.z - z) <= side / 2;
const watched = areas.length ? movers.filter(inside(areas[0])) : movers;
const views = areas.map((area) => {
  const view = new StateView();
  for (const mover of movers.filter(inside(area))) view.add(mover);
  return view;
});

// Returns the first client's patch, and the bytes of all.
function encode() {
  const iterator = { offset: 0 };
  let first = encoder.encode(iterator);
  let bytes = views.length ? 0 : first.length;
  const sharedOffset = iterator.offset;
  views.forEach((view, index) => {
    const patch = encoder.encodeView(view, sharedOffset, iterator);
    bytes += patch.length;
    if (index === 0) first = patch;
  });
  encoder.discardChanges();
  return { first, bytes };
}

const decoder = new Decoder(new State());
decoder.decode(encode().first);
const indices = new Map(movers.map((mover, index) => [mover, index]));

function mistakes() {
  const copies = [...decoder.state.movers];
  const isWrong = (mover, place) =>
    !(Math.abs(copies[place]?.x - places[2 * indices.get(mover)]) <= tolerance) ||
    !(Math.abs(copies[place]?.z - places[2 * indices.get(mover) + 1]) <= tolerance);
  return watched.filter(isWrong).length + Math.abs(copies.length - watched.length);
}

let seconds = 0;
let total = 0;
fs.writeSync(1, '0 0\n');
for (;;) {
  if (nextRequest() === 'c') {
    fs.writeSync(1, `${mistakes()} 0\n`);
    continue;
  }
  const before = process.cpuUsage();
  assign(movers);
  const { first, bytes } = encode();
  const { user, system } = process.cpuUsage(before);
  seconds += (user + system) / 1e6;
  total += bytes;
  decoder.decode(first);
  fs.writeSync(1, `${seconds} ${total}\n`);
}
