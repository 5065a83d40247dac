// Bundles the page: node build.js FILE. It writes the files as C++ initialisers, which the server
// includes, so that the page is part of its binary.
import { readFileSync, writeFileSync } from 'node:fs';
import { basename, extname } from 'node:path';
import { argv } from 'node:process';
import { fileURLToPath, URL } from 'node:url';

import { build } from 'esbuild';

const TYPES = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.woff2': 'font/woff2',
};

const source = (name) => fileURLToPath(new URL(`src/${name}`, import.meta.url));

// The worker needs only the little of three.js that its ConvexHull does, and all would treble it.
const hullMath = {
  name: 'hull-math',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^three$/ }, ({ importer }) =>
      basename(importer) === 'ConvexHull.js' ? { path: source('worker/hull_math.ts') } : undefined,
    ),
};

const { outputFiles } = await build({
  entryPoints: { main: source('main.tsx'), worker: source('worker/main.ts') },
  bundle: true,
  minify: true,
  format: 'esm',
  target: 'es2022',
  loader: { '.woff2': 'file' },
  plugins: [hullMath],
  outdir: 'page',
  write: false,
});
const copied = ['index.html', 'icon.svg'].map((name) => ({
  path: name,
  contents: readFileSync(source(name)),
}));
const files = [...outputFiles, ...copied];
const arrays = files.map(
  ({ contents }, index) => `static constexpr unsigned char file_${index}[] = {${contents.join()}};`,
);
const entries = files.map(
  ({ path }, index) => `{"/${basename(path)}", "${TYPES[extname(path)]}", file_${index}}`,
);
writeFileSync(
  argv[2],
  `${arrays.join('\n')}\nstatic constexpr PageFile built_files[] = {${entries.join(',\n')}};\n`,
);
