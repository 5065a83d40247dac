'use strict';

const js = require('@eslint/js');
const typescript = require('typescript-eslint');

module.exports = [
  { ignores: ['build/', 'clients/typescript/dist/', 'clients/typescript/generated/'] },
  // These import generated types, so their test checks them.
  { ignores: ['tests/languages/typed/'] },
  js.configs.recommended,
  {
    files: ['**/*.cjs'],
    languageOptions: {
      globals: { __dirname: 'readonly', Buffer: 'readonly', process: 'readonly' },
    },
  },
  ...typescript.config({
    files: ['**/*.ts', '**/*.tsx'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { project: './tsconfig.json', tsconfigRootDir: __dirname } },
    rules: {
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      '@typescript-eslint/no-floating-promises': [
        'error',
        { allowForKnownSafeCalls: [{ from: 'package', package: 'node:test', name: 'test' }] },
      ],
      // Text from a world must stay text.
      'no-restricted-syntax': [
        'error',
        ':matches(Identifier, JSXIdentifier)[name=/^(dangerouslySetInnerHTML|innerHTML|outerHTML|insertAdjacentHTML)$/]',
      ],
    },
  }),
];
