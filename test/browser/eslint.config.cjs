'use strict';

const { configs } = require('@eslint/js');

const globals = ['__dirname', 'document', 'process', 'requestAnimationFrame', 'URL', 'URLSearchParams'];

module.exports = [
  configs.recommended,
  {
    rules: {
      eqeqeq: 'error',
      'max-len': ['error', 110],
      'no-var': 'error',
      'prefer-const': 'error',
      'no-restricted-properties': ['error',
        ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map((property) =>
          ({ property, message: 'Names are text, never markup.' }))],
    },
  },
  // tsc knows the browser's names.
  { files: ['**/*.js'], rules: { 'no-undef': 'off' } },
  {
    files: ['**/*.cjs'],
    languageOptions: { globals: Object.fromEntries(globals.map((name) => [name, 'readonly'])) },
  },
];
