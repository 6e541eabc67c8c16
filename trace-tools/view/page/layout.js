// Which lanes the timeline has, and how far down each lies.
import { count } from './format.js';
import { firstWhere } from './picture.js';
import { change, state, trace } from './state.js';
/** @import { Track } from './state.js' */

export const ROW = 17;
const COUNTER_HEIGHT = 34;
const GAP = 8;
const MOST_OPEN_TRACKS = 8;
const FIRST_ROWS = 20;
const FIRST_COUNTERS = 4;

/**
 * @typedef {object} Lane
 * @property {'heading' | 'strip' | 'calls' | 'marks' | 'spans' | 'counter' | 'more'} kind
 * @property {number} top
 * @property {number} height
 * @property {number} node
 * @property {Track} [track]
 * @property {number} [rows]
 * @property {number} [counter]
 * @property {string} title
 * @property {string} [subtitle]
 * @property {string} className
 * @property {string} [key] what a click on its label toggles
 * @property {boolean} [isOpen]
 */

/** @type {Lane[]} */
export let lanes = [];
/** @type {Map<number, Lane>} where each track is to be seen, if only as part of a folded node */
export let laneOfTrack = new Map();

export const isOpenByDefault = () =>
  (state.folding ? state.folding === 'open' : trace.tracks.length <= MOST_OPEN_TRACKS);

/** @param {string} key n: a node, t: a thread, d: its deeper rows, c: a node's further counters */
function isOpen(key) {
  const usual = key[0] === 'd' ? trace.tracks.length === 1 : key[0] !== 'c' && isOpenByDefault();
  return usual !== state.toggled.has(key);
}

/** @param {string[]} keys */
export function toggle(...keys) {
  const toggled = new Set(state.toggled);
  for (const key of keys) if (!toggled.delete(key)) toggled.add(key);
  change({ toggled });
}

/** Opens whatever hides this row. @param {Track} track @param {number} row */
export function unfoldTo({ index, node, nodeIndex }, row) {
  const hasNodes = trace.source.about.nodes.length > 1;
  const keys = [hasNodes && `n${nodeIndex}`, (!hasNodes || node.threads.length > 1) && `t${index}`,
    row >= FIRST_ROWS && `d${index}`];
  toggle(...keys.filter((key) => key !== false).filter((key) => !isOpen(key)));
}

/** Above its first row. @param {Lane} lane */
export const headroom = ({ kind }) => (kind === 'calls' ? 5 : 1);

export const layoutHeight = () => (lanes.at(-1)?.top ?? 0) + (lanes.at(-1)?.height ?? 0);

/** @param {Omit<Lane, 'top'>} lane */
function add(lane) {
  const placed = { ...lane, top: layoutHeight() };
  lanes.push(placed);
  return placed;
}

/** @param {Track} track @param {Pick<Lane, 'title' | 'subtitle' | 'className' | 'key'>} label */
function addTrack(track, label) {
  const { thread, index, nodeIndex: node } = track;
  if (!isOpen(label.key ?? '')) {
    laneOfTrack.set(index, add({ ...label, kind: 'strip', height: ROW + 1, node, track, isOpen: false }));
    return;
  }
  const drawn = Math.min(thread.depth, trace.source.about.mostRows);
  const rows = Math.max(1, isOpen(`d${index}`) ? drawn : Math.min(drawn, FIRST_ROWS));
  laneOfTrack.set(index,
    add({ ...label, kind: 'calls', height: rows * ROW + GAP, node, track, rows, isOpen: true }));
  const lane = { height: ROW + 1, node, track, className: 'lane' };
  if (rows < drawn) {
    add({ ...lane, kind: 'more', title: `${count(thread.depth - rows)} deeper…`, key: `d${index}` });
  } else if (rows < thread.depth) {
    add({ ...lane, kind: 'more', title: `${count(thread.depth - rows)} more not drawn` });
  }
  if (thread.hasSpans) add({ ...lane, kind: 'spans', title: 'spans' });
  if (thread.hasMarks) add({ ...lane, kind: 'marks', title: 'marks' });
}

/** @param {number} node */
function addCounters(node) {
  const counters = trace.source.about.nodes[node].counters
    .toSorted((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
  const shown = isOpen(`c${node}`) ? counters : counters.slice(0, FIRST_COUNTERS);
  for (const { lane, name } of shown) {
    add({ kind: 'counter', height: COUNTER_HEIGHT, node, counter: lane, title: name, className: 'lane' });
  }
  if (shown.length < counters.length) {
    const title = `${count(counters.length - shown.length)} more counters…`;
    add({ kind: 'more', height: ROW + 1, node, title, className: 'lane', key: `c${node}` });
  }
}

/** @param {Track[]} tracks @param {string} className */
function addThreads(tracks, className) {
  for (const track of tracks) {
    const { node, thread, index } = track;
    addTrack(track, {
      title: `Thread ${thread.number}`,
      subtitle: thread.name,
      className: className + (node.crashThread === thread.number ? ' crashed' : ''),
      key: `t${index}`,
    });
  }
}

/** @param {number} node @param {Track[]} tracks */
function addNode(node, tracks) {
  const { number, program, crash, isRank, host } = trace.source.about.nodes[node];
  const key = `n${node}`;
  const label = {
    key,
    title: `${isRank ? 'Rank' : 'Node'} ${number}`,
    subtitle: isRank ? host : program.replace(/.*\//, ''),
    className: crash ? 'node crashed' : 'node',
  };
  if (tracks.length === 1 || (tracks.length && !isOpen(key))) {
    const busiest = tracks.reduce((a, b) => (b.thread.events > a.thread.events ? b : a));
    addTrack(busiest, label);
    const lane = /** @type {Lane} */ (laneOfTrack.get(busiest.index));
    for (const { index } of tracks) laneOfTrack.set(index, lane);
  } else {
    add({ ...label, kind: 'heading', height: ROW + 1, node, isOpen: isOpen(key) });
    addThreads(tracks, 'inner');
  }
  if (isOpen(key)) addCounters(node);
}

export function layOut() {
  lanes = [];
  laneOfTrack = new Map();
  const { nodes } = trace.source.about;
  if (nodes.length === 1) {
    addCounters(0);
    addThreads(trace.tracks, '');
    return;
  }
  let first = 0;
  nodes.forEach(({ threads }, node) => addNode(node, trace.tracks.slice(first, first += threads.length)));
}

/** @param {number} top @param {number} bottom */
export function lanesBetween(top, bottom) {
  return lanes.slice(firstWhere(lanes.length, (i) => lanes[i].top + lanes[i].height > top),
    firstWhere(lanes.length, (i) => lanes[i].top > bottom));
}
