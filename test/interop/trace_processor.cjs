// usage: node trace_processor.cjs FOLDER < REQUESTS > REPLIES
// Runs Perfetto's trace processor, which FOLDER holds as the web worker of Perfetto's page.
'use strict';
const fs = require('fs');
const path = require('path');
const vm = require('vm');

const folder = process.argv[2];

/** The worker fetches its WebAssembly with this. */
class LocalRequest {
  /** @param {string} _method @param {string} url */
  open(_method, url) {
    this.file = path.join(folder, path.basename(url));
  }

  send() {
    this.response = fs.readFileSync(this.file);
  }
}

Object.assign(globalThis, {
  self: globalThis,
  location: {href: ''},
  importScripts() {},
  XMLHttpRequest: LocalRequest,
});
console.log = console.warn = () => {};
vm.runInThisContext(fs.readFileSync(path.join(folder, 'engine_bundle.js'), 'utf8'));

setImmediate(() => {
  const port = {
    /** @param {Uint8Array} reply */
    postMessage: (reply) => process.stdout.write(Buffer.from(reply)),
  };
  globalThis.onmessage({data: port});
  port.onmessage({data: fs.readFileSync(0)});
});
