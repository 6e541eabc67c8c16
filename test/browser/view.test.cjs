'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { after, before, describe, test } = require('node:test');
const { View, build, endServers, folder, instr, launch, record, serve, table } = require('./support.cjs');

const MARKUP = '</script><img src=x onerror=document.title=\'markup\'>';
const viewed = build('viewed', '--instr-args=nap');
const rounds = record(viewed, ['rounds', 20000]);

let browser;
before(async () => { browser = await launch(); });
after(async () => {
  await browser.close();
  endServers();
});

const open = (t, address, options) => View.open(t, browser, address, options);

/** From `instr dump`, of a function that does not call itself. */
function callsOf(trace, name) {
  const times = table('dump', '--function', name, trace)
    .filter(({ event }) => event === 'enter' || event === 'exit').map((row) => row.time_ns);
  return times.flatMap((start, i) => (i % 2 ? [] : { start, end: times[i + 1] }));
}

const middle = ({ start, end }) => (start + end) / 2;
const longNap = callsOf(rounds, 'nap').reduce((a, b) => (b.end - b.start > a.end - a.start ? b : a));
const byName = (rows) => rows.toSorted((a, b) => a.function.localeCompare(b.function));
const report = (...args) => table('report', ...args)
  .map((row) => ({ function: row.function, calls: row.calls, total_ns: row.total_ns, self_ns: row.self_ns }));

function writePage(trace, ...options) {
  const page = path.join(fs.mkdtempSync(path.join(folder, 'page-')), 'page.html');
  instr('view', '-o', page, ...options, trace);
  return `file://${page}`;
}

for (const [kind, addressOf] of [['served', serve], ['self-contained', writePage]]) {
  describe(kind, () => {
    let address;
    before(async () => { address = await addressOf(rounds); });

    test('the table is the report, and sorts', async (t) => {
      const view = await open(t, address);
      assert.deepEqual(await view.functions(), report(rounds));
      await view.page.click('#functions th.calls button');
      assert.equal((await view.functions())[0].function, 'tick');
      await view.page.click('#functions th.calls button');
      assert.equal((await view.functions()).at(-1).function, 'tick');
    });

    test('a call is drawn at its time, and a click tells of it', async (t) => {
      const view = await open(t, address);
      const at = await view.place(middle(longNap), 3);
      const swatch = await view.page.locator('#functions .name[title=nap] .swatch')
        .evaluate((element) => element.style.backgroundColor);
      assert.equal(`rgb(${(await view.colourAt(at)).slice(0, 3).join(', ')})`, swatch);
      assert.notDeepEqual(await view.colourAt([at[0], at[1] + 17]), await view.colourAt(at));
      await view.page.mouse.click(...at);
      await view.shows('#details', `(${(longNap.end - longNap.start).toLocaleString('en-US')} ns)`);
      await view.shows('#details', /milliseconds400.*Called fromround_of/);
    });

    test('search goes from call to call, both ways and round the end', async (t) => {
      const view = await open(t, address);
      const [first, second] = callsOf(rounds, 'needle');
      await view.press('/');
      await view.page.keyboard.type('NEED');
      assert.deepEqual((await view.functions()).map((row) => row.function), ['needle']);
      for (const [key, call] of [['Enter', first], ['Enter', second], ['Enter', first],
        ['Shift+Enter', second], ['Shift+Enter', first]]) {
        await view.press(key);
        await view.page.waitForURL(new RegExp(`call=0-3-${call.start}&`));
        const [since, until] = await view.field('view');
        assert.ok(since < call.start && call.end < until && until - since < 41 * (call.end - call.start));
      }
    });

    test('the histogram counts calls and leads to the slowest', async (t) => {
      const view = await open(t, address);
      await view.page.click('#functions .name[title=nap]');
      await view.shows('#details h2', 'nap');
      await view.press('3');
      await view.shows('#panel', `${callsOf(rounds, 'nap').length} calls of nap`);
      await view.page.locator('#histogram button').last().click();
      await view.page.waitForURL(new RegExp(`call=0-3-${longNap.start}&`));
    });

    test('the flame graph has the times of the tree', async (t) => {
      const view = await open(t, `${address}#panel=flame`);
      const box = await view.page.locator('#flame').boundingBox();
      await view.page.mouse.move(box.x + 30, box.y + 8 + 2.5 * 17);
      const { total_ns: ns } = table('tree', rounds).find((row) => row.path === 'main;rounds;round_of');
      const time = ns < 999.5e6 ? `${Math.round(ns / 1e6)} ms` : `${(ns / 1e9).toFixed(2)} s`;
      await view.shows('#tooltip', new RegExp(`^round_of${time}.*5 calls$`));
    });

    test('names and marks stay text', async (t) => {
      const view = await open(t, address);
      await view.page.locator('#functions .name').filter({ hasText: MARKUP }).click();
      await view.shows('#details h2', MARKUP);
      await view.press('0');
      const mark = table('dump', rounds, '--function', 'round_of').findLast(({ event }) => event === 'mark');
      const [x] = await view.place(mark.time_ns, 0);
      const { y } = await view.page.locator('.label', { hasText: 'marks' }).boundingBox();
      await view.page.mouse.click(x, y + 9);
      await view.shows('#details h2', '<b>round</b></script>');
      assert.equal(await view.page.locator('img, #details b').count(), 0);
      assert.doesNotMatch(await view.page.title(), /markup/);
    });

    test('a range inside one call is all that call\'s', async (t) => {
      const since = Math.round(middle(longNap));
      const view = await open(t, `${address}#range=${since}-${since + 1000000}`);
      assert.deepEqual(byName(await view.functions()),
        byName(report('--since', `${since}ns`, '--until', `${since + 1000000}ns`, rounds)));
    });
  });
}

test('the wheel, the keys and a drag zoom and move, and the address keeps the view', async (t) => {
  const view = await open(t, await serve(rounds));
  const length = ([since, until]) => until - since;
  const whole = await view.field('view');
  const at = await view.place(middle(longNap), 3);
  await view.page.mouse.move(...at);
  await view.page.mouse.wheel(0, -500);
  const zoomed = await view.field('view');
  assert.equal(Math.round(length(whole) / length(zoomed)), 4);
  assert.ok(Math.abs((await view.place(middle(longNap), 3))[0] - at[0]) < 5);
  await view.press('w');
  assert.ok(length(await view.field('view')) < 0.8 * length(zoomed));
  await view.press('s', 'd');
  assert.ok((await view.field('view'))[0] > zoomed[0] + 0.09 * length(zoomed));
  await view.press('a');
  await view.drag(at, [at[0] + 100, at[1]]);
  assert.ok(Math.abs((await view.place(middle(longNap), 3))[0] - at[0] - 100) < 5);

  await view.page.mouse.dblclick(...at);
  await view.shows('#details h2', 'nap');
  await view.press('r', '2');
  assert.deepEqual(await view.field('range'), [longNap.start, longNap.end]);
  const picture = () => view.page.locator('#timeline').evaluate((canvas) => canvas.toDataURL());
  const [shown, drawn] = [await view.field('view'), await picture()];
  await view.page.reload();
  await view.shows('#details h2', 'nap');
  await view.settled();
  await view.shows('[aria-selected=true]', 'Flame graph');
  assert.deepEqual(await view.field('view'), shown);
  assert.ok(await picture() === drawn);
  await view.press('0');
  assert.deepEqual(await view.field('view'), whole);
});

test('zooming in resolves a stretch of short calls into single ones', async (t) => {
  const burst = callsOf(rounds, 'burst')[2];
  const ticks = callsOf(rounds, 'tick').filter(({ start }) => start > middle(burst)).slice(0, 50);
  const tick = ticks.reduce((a, b) => (b.end - b.start > a.end - a.start ? b : a));
  const spare = 3 * (tick.end - tick.start);
  const view = await open(t, `${await serve(rounds)}#view=${tick.start - spare}-${tick.end + spare}`);
  await view.page.mouse.click(...await view.place(middle(tick), 4));
  await view.page.waitForURL(new RegExp(`call=0-4-${tick.start}$`));
});

test('a selected range has the numbers of `report --since --until`', async (t) => {
  const view = await open(t, await serve(rounds));
  const [[left], [right]] = [await view.place(middle(callsOf(rounds, 'burst')[1]), 0),
    await view.place(middle(longNap), 0)];
  const { y } = await view.page.locator('#ruler').boundingBox();
  await view.drag([left, y + 10], [right, y + 10]);
  const [since, until] = await view.field('range');
  await view.settled();
  assert.ok(longNap.start < until && until < longNap.end);
  assert.deepEqual(byName(await view.functions()),
    byName(report('--since', `${since}ns`, '--until', `${until}ns`, rounds)));
  await view.press('Escape');
  assert.deepEqual(await view.functions(), report(rounds));
});

test('a crash is named, with its stack, however deep', async (t) => {
  const view = await open(t, await serve(record(viewed, ['crash', 5000])));
  await view.shows('#notices', 'killed by SIGSEGV');
  await view.shows('#details', /faultdescend × 5,001main/);
  await view.page.click('#notices button');
  await view.shows('#labels', 'more not drawn');
  await view.page.click('#details li:first-child button');
  await view.shows('#details', /^fault.*had not returned/);
});

test('a narrow window keeps the names of the functions', async (t) => {
  const view = await open(t, await serve(rounds));
  for (const width of [1400, 1024, 800, 480]) {
    await view.page.setViewportSize({ width, height: 700 });
    assert.ok((await view.page.locator('#functions th.name').boundingBox()).width > 120, `${width}`);
  }
});

test('a fault comes before the deaths that follow from it', async (t) => {
  const view = await open(t, await serve(record(build('victims'), [])));
  await view.shows('#notices p:first-child', 'Node 1 was killed by SIGSEGV');
  await view.shows('#details', 'Ärgermain');
  await view.page.fill('#search', 'ärg');
  await view.page.press('#search', 'Enter');
  await view.shows('#details', /^Ärger/);
});

test('hundreds of nodes are folded, and search unfolds and scrolls', async (t) => {
  const view = await open(t, await serve(record(viewed, ['nodes', 200])));
  await view.shows('#subtitle', '200 nodes');
  assert.equal(await view.page.locator('.label[aria-expanded=true]').count(), 0);
  assert.ok(await view.page.locator('.label').count() < 60);
  await view.page.click('#label-n1');
  assert.equal(await view.page.getAttribute('#label-n1', 'aria-expanded'), 'true');
  await view.page.fill('#search', 'worker');
  await view.page.click('#previous');
  await view.shows('#details h2', 'worker');
  const [track] = await view.field('call');
  assert.equal(await view.page.getAttribute(`#label-n${track}`, 'aria-expanded'), 'true');
});

test('what the trace or the page lacks is said', async (t) => {
  const totals = record(viewed, ['rounds', 100], { INSTR_MODE: 'profile' });
  const view = await open(t, await serve(totals));
  await view.shows('#notices', 'kept totals, and no events');
  assert.deepEqual(await view.functions(), report(totals));

  const cut = record(viewed, ['threads', 4]);
  const file = path.join(cut, fs.readdirSync(cut)[0], 'node-0000.trc');
  fs.truncateSync(file, fs.statSync(file).size - 50);
  await (await open(t, await serve(cut))).shows('#notices .grave', 'node-0000.trc');

  const small = await open(t, writePage(rounds, '--max-size', '200k'));
  await small.shows('#notices', 'are merged');
  assert.deepEqual(await small.functions(), report(rounds));
});

test('themes, help, and an address that makes no sense', async (t) => {
  const address = `${await serve(rounds)}#view=9-1&range=x&call=7-0-0&function=99&panel=constructor`;
  const view = await open(t, address, { colorScheme: 'dark' });
  assert.equal(await view.page.locator('html.dark').count(), 1);
  await view.press('t', '?');
  assert.equal(await view.page.locator('html.dark').count(), 0);
  await view.shows('dialog[open]', 'zoom in and out');
  assert.deepEqual(await view.functions(), report(rounds));
});

test('an MPI job has arrows, and the matrix of its messages', async (t) => {
  const ranks = ['--allow-run-as-root', '--oversubscribe', '--bind-to', 'none', '--mca', 'pml', 'ob1',
    '--mca', 'btl', 'self,vader', '--mca', 'mpi_yield_when_idle', 1, '-n', 3];
  const job = record('mpirun.openmpi', [...ranks, build('halo', 'mpicc.openmpi')]);
  const noted = (node, word) => table('dump', '--node', node, job).filter(({ event }) => event === word);
  // Rank 0 hears from rank 1 alone, which sends to the right and then to the left.
  const [sent, received] = [noted(1, 'send')[5].time_ns, noted(0, 'receive')[2].time_ns];
  const spare = received - sent;
  for (const address of [await serve(job), writePage(job)]) {
    const view = await open(t, `${address}#view=${Math.max(sent - spare, 0)}-${received + spare}`);
    await view.press('4');
    const pairs = () => view.page.locator('#messages tbody tr').evaluateAll((rows) =>
      rows.map(({ cells, title }) => `${[0, 1, 2].map((i) => cells[i].textContent).join(' ')} ${title}`));
    assert.deepEqual(await pairs(),
      ['0 1 6 12,288 bytes', '1 2 6 12,288 bytes', '1 0 6 6,144 bytes', '2 1 6 6,144 bytes']);

    await view.shows('#label-n1', 'Rank 1');
    const [from, to] = [await view.place(sent, 3, 'n1'), await view.place(received, 3, 'n0')];
    await view.page.mouse.move((from[0] + to[0]) / 2, (from[1] + to[1]) / 2);
    await view.shows('#tooltip', /message of 1.02 kB, tag 2from node 1.*to node 0/);

    await view.page.goto(`${address}#range=${sent - 1}-${received + 1}&panel=messages`);
    await view.shows('#range', 'from');
    await view.settled();
    assert.ok((await pairs()).includes('1 0 1 1,024 bytes'));
  }
});
