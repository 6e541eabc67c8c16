// What the browser tests share: traced runs, `instr view`, and a page that is driven like a user's.
'use strict';

const assert = require('node:assert/strict');
const { execFileSync, spawn, spawnSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { chromium } = require('playwright-core');

const ROOT = path.resolve(__dirname, '../..');
const BIN = path.join(process.env.INSTR_TEST_BUILD ?? path.join(ROOT, 'build'), 'bin');
const [HEADROOM, ROW] = [5, 17];

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'instr-browser-'));
process.on('exit', () => fs.rmSync(folder, { recursive: true }));
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('INSTR_'))),
  XDG_CACHE_HOME: path.join(folder, 'cache'),
};

const run = (program, ...args) => execFileSync(path.join(BIN, program), args.map(String),
  { cwd: folder, env, encoding: 'utf8', stdio: 'pipe', maxBuffer: 1 << 28 });
const instr = (...args) => run('instr', ...args);
const table = (...args) => JSON.parse(instr(...args, '--format', 'json'));

function build(name, ...flags) {
  run('cc-instr', ...flags, '-O1', '-pthread', path.join(ROOT, `test/e2e/programs/${name}.c`), '-o', name);
  return path.join(folder, name);
}

const servers = [];

/** Returns the trace. */
function record(program, args, settings = {}) {
  const INSTR_DIR = fs.mkdtempSync(path.join(folder, 'runs-'));
  spawnSync(program, args.map(String), { cwd: folder, env: { ...env, ...settings, INSTR_DIR } });
  return INSTR_DIR;
}

async function serve(...args) {
  const server = spawn(path.join(BIN, 'instr'), ['view', '--no-browser', ...args],
    { env, stdio: ['ignore', 'pipe', 'ignore'] });
  servers.push(server);
  return `${(await once(server.stdout, 'data'))[0]}`.trim();
}

const endServers = () => servers.splice(0).forEach((server) => server.kill());

function launch() {
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
    args: ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
}

class View {
  /** The test fails if the page has an error, or asks for anything but its own address. */
  static async open(t, browser, address, options = {}) {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.stack));
    page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
    page.on('request', (request) => request.url().startsWith(address.replace(/#.*/, '')) ||
      request.url().startsWith('data:') || faults.push(request.url()));
    t.after(async () => {
      await page.close();
      assert.deepEqual(faults, []);
    });
    await page.goto(address);
    return new View(page).settled();
  }

  constructor(page) {
    this.page = page;
  }

  async settled() {
    await this.page.waitForSelector('#timeline[aria-busy=false]');
    await this.page.waitForSelector('#panel[aria-busy=false]');
    await this.page.evaluate(() => new Promise((drawn) => { requestAnimationFrame(drawn); }));
    return this;
  }

  /** A field of the address, as numbers. The address follows the page after a moment. */
  async field(name) {
    await this.page.evaluate(() => new Promise((done) => { globalThis.setTimeout(done, 200); }));
    const hash = await this.page.evaluate(() => document.location.hash);
    return new URLSearchParams(hash.slice(1)).get(name)?.split('-').map(Number);
  }

  /** Where a time is, in a row of the lane whose label has this key. */
  async place(time, row, key = 't0') {
    const [since, until] = await this.field('view');
    const canvas = await this.page.locator('#timeline').boundingBox();
    const label = await this.page.locator(`#label-${key}`).boundingBox();
    const left = (await this.page.locator('#labels').boundingBox()).width;
    return [left + (canvas.width - left) * (time - since) / (until - since),
      label.y + HEADROOM + (row + 0.5) * ROW];
  }

  colourAt([x, y]) {
    return this.page.locator('#timeline').evaluate((canvas, at) => {
      const top = canvas.getBoundingClientRect().top;
      return [...canvas.getContext('2d').getImageData(at.x, at.y - top, 1, 1).data];
    }, { x, y });
  }

  async drag(from, to) {
    await this.page.mouse.move(...from);
    await this.page.mouse.down();
    await this.page.mouse.move(...to, { steps: 3 });
    await this.page.mouse.up();
    await this.settled();
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
    await this.settled();
  }

  /** Waits until the element has this text. */
  async shows(selector, text) {
    await this.page.locator(selector).filter({ hasText: text }).first().waitFor();
  }

  /** The function table, as `instr report --format json` has it. */
  functions() {
    return this.page.locator('#functions tbody tr').evaluateAll((rows) => rows.map((row) => {
      const number = (text) => Number(text.replace(/\D/g, ''));
      return {
        function: row.querySelector('.name').title,
        calls: number(row.querySelector('.calls').textContent),
        total_ns: number(row.querySelector('.total').title),
        self_ns: number(row.querySelector('.self').title),
      };
    }));
  }
}

module.exports = { View, build, endServers, folder, instr, launch, record, serve, table };
