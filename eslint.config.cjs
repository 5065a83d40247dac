'use strict';

const js = require('@eslint/js');

module.exports = [
  { ignores: ['build/'] },
  js.configs.recommended,
  { files: ['**/*.cjs'], languageOptions: { globals: { Buffer: 'readonly', process: 'readonly' } } },
];
