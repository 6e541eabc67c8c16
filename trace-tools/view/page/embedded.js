// The answers of a self-contained page. It has one picture of the whole run, and works from that.
import { byId } from './dom.js';
import { Picture } from './picture.js';
import { trace } from './state.js';
/** @import { About, Arrows, Bucket, Call, Cost, Durations, Fact, Flow, Path, Range, Search, Source, Spot,
 *   Timed } from './types.js' */

const SLOWEST = 20;
const MOST_ARROWS = 1000;

/** @param {string} name */
function unpack(name) {
  const text = atob(byId(`${name}-data`).textContent ?? '');
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const plain = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('deflate'));
  return new Response(plain).json();
}

class Contents {
  /** @param {About} about @param {Picture} picture @param {Fact[][]} facts */
  constructor(about, picture, facts) {
    this.about = about;
    this.step = picture.step;
    this.facts = facts;
    this.tracks = [...picture.tracks.values()];
  }

  /** The tracer's own, within this time. @param {number} track @param {Range} range */
  work(track, { since, until }) {
    const { spans } = this.tracks[track];
    return spans.reduce((sum, [start, end, , word, , total]) =>
      sum + (start >= since && end <= until && ['flush', 'setup'].includes(word) ? total : 0), 0);
  }

  /** @param {number} track @param {number} row @param {number} run @returns {Call} */
  callOf(track, row, run) {
    const { rows } = this.tracks[track];
    const [start, end] = [rows[row].starts[run], rows[row].ends[run]];
    const isMerged = rows[row].densities[run] > 0;
    return {
      track, row, start, end,
      function: rows[row].functions[run],
      work: this.work(track, { since: start, until: end }),
      opening: isMerged ? 'merged' : '',
      closing: '',
      callers: rows.slice(0, row).map((runs) => runs.functions[runs.at(start, this.step)] ?? 0),
      arguments: this.facts[track].filter((fact) =>
        !isMerged && fact.row === row && fact.time >= start && fact.time < end + this.step - 1),
    };
  }

  /** @param {Spot} spot */
  call({ track, row, since, until, function: fn }) {
    const { rows } = this.tracks[track];
    row ??= rows.findLastIndex((runs) => runs.at(since) >= 0);
    const runs = rows[row];
    for (let i = runs?.after(since); i < runs?.length && runs.starts[i] <= until; i++) {
      if (fn === undefined || runs.functions[i] === fn) return this.callOf(track, row, i);
    }
    return null;
  }

  /** @param {Search} search */
  find({ since, track: fromTrack, row: fromRow = 0, backwards, text = '', function: fn }) {
    const isWanted = this.about.functions.map(([name], i) =>
      (fn === undefined ? name.toLowerCase().includes(text.toLowerCase()) : i === fn));
    const way = backwards ? -1 : 1;
    /** @param {number[]} a @param {number[]} b */
    const isBeyond = (a, b) => way * (a[0] - b[0] || a[1] - b[1] || a[2] - b[2]) > 0;
    const from = [since, fromTrack ?? -way * Infinity, fromRow];
    let best = [way * Infinity];
    this.tracks.forEach(({ rows }, track) => rows.forEach((runs, row) => {
      for (let i = Math.min(runs.after(since), runs.length - 1); i in runs.starts; i += way) {
        if (!isWanted[runs.functions[i]]) continue;
        const here = [runs.starts[i], track, row, i];
        if (!isBeyond(here, from)) continue;
        if (isBeyond(best, here)) best = here;
        break;
      }
    }));
    return best.length > 1 ? this.callOf(best[1], best[2], best[3]) : null;
  }

  /** Merged calls have no count; their time is taken by how densely they lie.
   * @param {Range} range */
  paths({ since, until }) {
    /** @type {Path[]} */
    const paths = [];
    /** @type {Map<string, number>} */
    const places = new Map();
    for (const { rows } of this.tracks) {
      /** @type {number[]} the place of each run in the row above */
      let above = [];
      rows.forEach((runs, row) => {
        /** @type {number[]} */
        const here = [];
        for (let i = runs.after(since); i < runs.length && runs.starts[i] < until; i++) {
          const start = Math.max(runs.starts[i], since);
          const parent = row ? above[rows[row - 1].at(start)] : 0;
          if (parent === undefined) continue;
          const key = `${parent} ${runs.functions[i]}`;
          if (!places.has(key)) places.set(key, paths.push([parent, runs.functions[i], 0, 0, 0]));
          const path = paths[(here[i] = places.get(key) ?? 0) - 1];
          const share = runs.densities[i] ? (runs.densities[i] - 1) / 7 : 1;
          path[2] += Number(!runs.densities[i] && runs.starts[i] >= since);
          path[4] = path[3] += (Math.min(runs.ends[i], until) - start) * share;
        }
        above = here;
      });
    }
    for (const path of paths.filter(([parent]) => parent)) {
      const parent = paths[path[0] - 1];
      path[3] = Math.min(path[3], parent[4]);
      path[4] = Math.min(path[4], path[3]);
      parent[4] -= path[3];
    }
    return paths;
  }

  /** @param {Range} range */
  table(range) {
    const paths = this.paths(range);
    /** @type {Map<number, Cost>} */
    const costs = new Map();
    for (const [parent, fn, calls, total, self] of paths) {
      const cost = costs.get(fn) ?? [fn, 0, 0, 0, 0, Number(this.step > 1), 0];
      let outer = parent;
      while (outer && paths[outer - 1][1] !== fn) outer = paths[outer - 1][0];
      cost[1] += calls;
      cost[2] += outer ? 0 : Math.round(total);
      cost[3] += Math.round(self);
      costs.set(fn, cost);
    }
    return { work: 0, rows: [...costs.values()], isFromPicture: true };
  }

  /** @param {Range} range @param {number | undefined} fn @returns {Durations} */
  durations({ since, until }, fn) {
    /** @type {Map<number, Bucket>} */
    const buckets = new Map();
    /** @type {Timed[]} */
    let slowest = [];
    this.tracks.forEach(({ rows }, track) => rows.forEach((runs, row) => {
      for (let i = runs.after(since); i < runs.length && runs.starts[i] < until; i++) {
        const start = runs.starts[i];
        if (runs.densities[i] || start < since || (fn ?? runs.functions[i]) !== runs.functions[i]) {
          continue;
        }
        const duration = Math.min(runs.ends[i], until) - start;
        const isCut = Number(runs.ends[i] > until);
        const call = { track, row, function: runs.functions[i], start, duration, isCut };
        const width = 2 ** Math.max(0, Math.floor(Math.log2(duration)) - 2);
        const from = duration - duration % width;
        const bucket = buckets.get(from) ?? { from, to: from + width, count: 0, longest: call };
        bucket.count++;
        if (duration > bucket.longest.duration) bucket.longest = call;
        buckets.set(from, bucket);
        if (duration > (slowest[SLOWEST - 1]?.duration ?? 0)) {
          slowest = [...slowest, call].sort((a, b) => b.duration - a.duration).slice(0, SLOWEST);
        }
      }
    }));
    return { buckets: [...buckets.values()].sort((a, b) => a.from - b.from), slowest, isFromPicture: true };
  }
}

/** @param {Arrows} all @param {Range} range @param {number[]} nodes */
function arrowsOn({ stride, arrows }, { since, until }, nodes) {
  const wanted = new Set(nodes);
  const found = arrows.filter(([from, sent, to, received]) => sent <= until && received >= since &&
    (wanted.has(trace.tracks[from].nodeIndex) || wanted.has(trace.tracks[to].nodeIndex)));
  const every = 2 ** Math.max(0, Math.ceil(Math.log2(found.length / MOST_ARROWS)));
  return { stride: stride * every, arrows: found.filter(([, sent]) => sent % 1048573 % every === 0) };
}

/** @param {Arrows} all @param {Range} range */
function matrixOf({ stride, arrows }, { since, until }) {
  /** @type {Map<string, Flow>} */
  const flows = new Map();
  for (const [fromTrack, sent, toTrack, received, bytes] of arrows) {
    if (sent < since || received >= until) continue;
    const [from, to] = [fromTrack, toTrack].map((track) => trace.tracks[track].node.number);
    const [, , messages = 0, sum = 0] = flows.get(`${from} ${to}`) ?? [];
    flows.set(`${from} ${to}`, [from, to, messages + stride, sum + stride * bytes]);
  }
  return { flows: [...flows.values()], isEstimate: stride > 1 };
}

/** @returns {Promise<Source>} */
export async function embeddedSource() {
  const [about, dropped, table, flame, facts, sent, traffic, arrows, matrix] = await Promise.all(
    ['about', 'dropped', 'table', 'flame', 'facts', 'picture', 'traffic', 'arrows', 'matrix'].map(unpack));
  const picture = new Picture(sent);
  const contents = new Contents(about, picture, facts);
  return {
    about,
    dropped,
    picture: async () => picture,
    call: async (spot) => contents.call(spot),
    find: async (search) => contents.find(search),
    facts: async ({ track, since, until }) => contents.facts[track]
      .filter(({ time }) => time >= since && time <= until).slice(0, 200),
    table: async (range) => (range ? contents.table(range) : table),
    flame: async (range) => (range ? contents.paths(range) : flame),
    durations: async (range, fn) => contents.durations(range ?? about, fn),
    traffic: async () => traffic,
    arrows: async (range, nodes) => arrowsOn(arrows, range, nodes),
    matrix: async (range) => (range ? matrixOf(arrows, range) : matrix),
  };
}
