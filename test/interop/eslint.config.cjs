'use strict';

const globals = ['Buffer', 'console', 'process', 'setImmediate'];
const rules = ['eqeqeq', 'no-undef', 'no-unreachable', 'no-unused-vars', 'no-var', 'prefer-const'];

module.exports = [{
  languageOptions: {
    sourceType: 'commonjs',
    globals: Object.fromEntries(globals.map((name) => [name, 'readonly'])),
  },
  rules: Object.fromEntries(rules.map((name) => [name, 'error'])),
}];
