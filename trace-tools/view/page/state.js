// What the user has chosen. The address holds all of it, so a link or a reload gives it back.
/** @import { Call, Range, Source, Thread, TraceNode } from './types.js' */

const SHORTEST_VIEW = 20;

/** @typedef {{index: number, node: TraceNode, nodeIndex: number, thread: Thread}} Track */

export const trace = {
  source: /** @type {Source} */ ({}),
  /** @type {Track[]} */ tracks: [],
};

export const state = {
  /** @type {Range} */ view: { since: 0, until: 1 },
  /** @type {Range | null} */ range: null,
  /** @type {Call | null} */ call: null,
  /** @type {number | undefined} for the histogram */ function: undefined,
  search: '',
  panel: 'table',
  /** @type {'' | 'open' | 'folded'} */ folding: '',
  /** @type {Set<string>} the tracks that are not as `folding` says */ toggled: new Set(),
  scroll: 0,
  isDark: false,
};

/** @typedef {keyof typeof state} Key */
/** @type {[Key[], () => void][]} */
const watchers = [];

/** @param {Key[]} keys @param {() => void} react */
export function watch(keys, react) {
  watchers.push([keys, react]);
}

let savingTimer = 0;

/** @param {Partial<typeof state>} changes */
export function change(changes) {
  Object.assign(state, changes);
  for (const [keys, react] of watchers) if (keys.some((key) => key in changes)) react();
  // Browsers refuse to change the address very often.
  savingTimer ||= setTimeout(saveInAddress, 150);
}

/** @param {number} fn */
export const nameOf = (fn) => trace.source.about.functions[fn][0];

/** @param {number} fn */
export function placeOf(fn) {
  const [, file, line] = trace.source.about.functions[fn];
  return file && `${file}:${line}`;
}

/** @param {Track} track */
export function trackTitle({ node, thread }) {
  const ofNode = trace.source.about.nodes.length > 1 ? `node ${node.number}, ` : '';
  return `${ofNode}thread ${thread.number}${thread.name && ` (${thread.name})`}`;
}

/** The run, with a margin so that what happens at its very end can be seen. */
export function wholeView() {
  const { since, until } = trace.source.about;
  return { since, until: until + Math.max((until - since) / 100, SHORTEST_VIEW) };
}

/** @param {number} since @param {number} length */
export function setView(since, length) {
  const whole = wholeView();
  length = Math.min(Math.max(length, SHORTEST_VIEW), whole.until - whole.since);
  since = Math.min(Math.max(since, whole.since), whole.until - length);
  change({ view: { since, until: since + length } });
}

export const viewLength = () => state.view.until - state.view.since;

/** @param {number} factor @param {number} at the time that stays in its place */
export function zoom(factor, at) {
  factor = Math.max(factor, SHORTEST_VIEW / viewLength());
  setView(at - (at - state.view.since) * factor, viewLength() * factor);
}

/** @param {number} since @param {number} until */
export function zoomTo(since, until) {
  const length = Math.max((until - since) * 1.2, SHORTEST_VIEW);
  setView((since + until - length) / 2, length);
}

/** @param {number} one @param {number} other */
export function rangeBetween(one, other) {
  const { since, until } = trace.source.about;
  const [first, last] = [Math.min(one, other), Math.max(one, other)]
    .map((time) => Math.round(Math.min(Math.max(time, since), until)));
  return first < last ? { since: first, until: last } : null;
}

function saveInAddress() {
  savingTimer = 0;
  const { view, range, call } = state;
  const fields = {
    view: `${Math.round(view.since)}-${Math.round(view.until)}`,
    range: range && `${range.since}-${range.until}`,
    call: call && `${call.track}-${call.row}-${call.start}`,
    function: state.function?.toString(),
    search: state.search,
    panel: state.panel !== 'table' && state.panel,
    folding: state.folding,
    toggled: [...state.toggled].join('.'),
    scroll: Math.round(state.scroll),
  };
  const kept = Object.entries(fields).filter(([, value]) => value);
  history.replaceState(null, '', `#${new URLSearchParams(kept.map(([k, v]) => [k, `${v}`]))}`);
}

export async function loadFromAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  /** @param {string} name @param {number} length */
  const numbers = (name, length) => {
    const parts = fields.get(name)?.split('-');
    const isSound = parts?.length === length && parts.every((part) => /^\d{1,16}$/.test(part));
    return isSound ? parts.map(Number) : undefined;
  };
  const [since, until] = numbers('view', 2) ?? [0, Infinity];
  const range = numbers('range', 2);
  const fn = numbers('function', 1)?.[0];
  const folding = fields.get('folding');
  const call = numbers('call', 3);
  setView(since, until - since);
  change({
    range: range ? rangeBetween(range[0], range[1]) : null,
    function: fn !== undefined && fn < trace.source.about.functions.length ? fn : undefined,
    search: fields.get('search') ?? '',
    panel: fields.get('panel') ?? 'table',
    folding: folding === 'open' || folding === 'folded' ? folding : '',
    toggled: new Set(fields.get('toggled')?.split('.')),
    scroll: numbers('scroll', 1)?.[0] ?? 0,
    call: null,
  });
  if (call && call[0] < trace.tracks.length && call[1] < 2 ** 31) {
    const [track, row, start] = call;
    change({ call: await trace.source.call({ track, row, since: start, until: start }) });
  }
}
