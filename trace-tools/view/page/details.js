// The panel at the side: the chosen call, some facts, a crash, or else the run.
import { swatch } from './colours.js';
import { byId, element, faint, fill, link } from './dom.js';
import { count, counted, duration, moment } from './format.js';
import { unfoldTo } from './layout.js';
import {
  change, nameOf, placeOf, rangeBetween, setView, state, trace, trackTitle, watch, zoomTo,
} from './state.js';
import { goTo, scrollTo } from './timeline.js';
/** @import { Child } from './dom.js' */
/** @import { Call, Spot } from './types.js' */

const MOST_CRASHED_THREADS = 16;

/** @type {Record<string, string>} */
const EDGES = {
  resumed: 'It began on another stack, or before a fork or a pause.',
  earlier: 'It began before the events that were kept.',
  standIn: 'It was timed in place of other calls, which were only counted.',
  merged: 'These are short calls that this page has merged.',
  suspended: 'The thread left it for another stack, or recording was paused.',
  unwound: 'It was left by a jump, and did not return.',
  later: 'It went on past the events that were kept.',
  unfinished: 'It had not returned by the last known time.',
};

/** @param {Child[]} children */
const show = (...children) => fill(byId('details'), children);
/** @param {string} text */
const paragraph = (text) => text && element('p', { className: 'faint' }, text);
/** @param {string} text @param {() => void} onclick */
const button = (text, onclick) => element('button', { onclick }, text);

/** @param {[string, string][]} pairs those with no value are left out */
const list = (pairs) => element('dl', {}, ...pairs.filter(([, value]) => value)
  .flatMap(([term, value]) => [element('dt', {}, term), element('dd', {}, value)]));

/**
 * @param {{fn: number, repeats: number, row: number}[]} frames innermost first
 * @param {number} track
 * @param {number} time at which they are all open
 */
function stackList(frames, track, time) {
  return element('ol', {}, ...frames.map(({ fn, repeats, row }) => element('li', { title: placeOf(fn) },
    swatch(nameOf(fn)),
    link(nameOf(fn), async () => {
      const call = await trace.source.call({ track, row, since: time, until: time });
      if (call) goTo(call);
    }),
    repeats > 1 && faint(` × ${count(repeats)}`))));
}

/** @param {number[]} callers */
function framesOf(callers) {
  const frames = [];
  for (let row = callers.length - 1; row >= 0; row--) {
    const last = frames.at(-1);
    if (last?.fn === callers[row]) last.repeats++;
    else frames.push({ fn: callers[row], repeats: 1, row });
  }
  return frames;
}

/** @param {Call} call */
function showCall(call) {
  const { start, end, function: fn, callers } = call;
  const unnamed = call.row - callers.length;
  show(
    element('h2', {}, swatch(nameOf(fn)), nameOf(fn)),
    paragraph(placeOf(fn)),
    list([
      ['Duration', `${duration(end - start)}${end - start < 1000 ? '' : ` (${count(end - start)} ns)`}`],
      ['The tracer’s', call.work ? `${duration(call.work)} of that` : ''],
      ['Start', moment(start)],
      ['On', trackTitle(trace.tracks[call.track])],
    ]),
    paragraph([EDGES[call.opening], EDGES[call.closing]].join(' ').trim()),
    call.arguments.length > 0 &&
      element('h3', {}, call.arguments[0].word === 'argument' ? 'Arguments' : 'Communication'),
    list(call.arguments.map(({ name, value }) => [name, value])),
    element('div', { className: 'actions' },
      button('Zoom', () => zoomTo(start, end)),
      button('Select its time', () => change({ range: rangeBetween(start, end) })),
      button('Durations', () => change({ function: fn, panel: 'durations' }))),
    callers.length > 0 && element('h3', {}, 'Called from'),
    unnamed > 0 && paragraph(`${counted(unnamed, 'call')} too deep to draw`),
    stackList(framesOf(callers), call.track, start));
}

/** @param {Spot} spot */
export async function showFacts(spot) {
  const facts = (await trace.source.facts(spot)).filter(({ row }) => row === undefined);
  show(paragraph(trackTitle(trace.tracks[spot.track])), ...facts.flatMap((fact) => [
    element('h2', {}, fact.name || fact.word),
    list([
      ['Kind', fact.word],
      ['Value', fact.value === `${fact.duration}` ? '' : fact.value],
      ['Duration', fact.duration === undefined ? '' : duration(fact.duration)],
      ['At', moment(fact.time - (fact.duration ?? 0))],
    ])]), !facts.length && paragraph('This page does not hold its text.'));
}

/** The one that crashed comes first. @param {number} node */
function crashedTracks(node) {
  const { crashThread } = trace.source.about.nodes[node];
  return trace.tracks.filter(({ nodeIndex, thread }) => nodeIndex === node && thread.lastStack?.length)
    .sort((a, b) => Number(b.thread.number === crashThread) - Number(a.thread.number === crashThread));
}

/** @param {number} index */
export function showCrash(index) {
  const node = trace.source.about.nodes[index];
  show(element('h2', {}, `Node ${node.number} ${node.fate}`), paragraph(`At ${moment(node.end)}`),
    ...crashedTracks(index).slice(0, MOST_CRASHED_THREADS).flatMap((track) => {
      const { lastStack = [], lastDepth = 0 } = track.thread;
      const frames = [];
      for (let i = 0, row = lastDepth - 1; i < lastStack.length; row -= lastStack[i + 1], i += 2) {
        frames.push({ fn: lastStack[i], repeats: lastStack[i + 1], row });
      }
      return [element('h3', {}, `Last calls of ${trackTitle(track)}`),
        stackList(frames, track.index, node.end - 1)];
    }));
}

/** @param {number} node */
export async function goToCrash(node) {
  const { end } = trace.source.about.nodes[node];
  const [track] = crashedTracks(node);
  change({ call: null });
  showCrash(node);
  if (!track) return;
  const row = (track.thread.lastDepth ?? 1) - 1;
  const last = await trace.source.call({ track: track.index, row, since: end - 1, until: end });
  if (last) setView(end - 5 * (end - last.start), 6 * (end - last.start));
  unfoldTo(track, row);
  scrollTo(track.index, row);
}

/** The nodes that a fault has ended come before those that a launcher has killed for it. */
export function crashedNodes() {
  const isVictim = (/** @type {string} */ crash) => Number(/^(killed|SIG(TERM|KILL|INT|HUP))$/.test(crash));
  return trace.source.about.nodes.filter(({ crash }) => crash)
    .sort((a, b) => isVictim(a.crash ?? '') - isVictim(b.crash ?? ''));
}

function showRun() {
  const { nodes, path } = trace.source.about;
  const [crashed] = crashedNodes();
  if (crashed) return showCrash(nodes.indexOf(crashed));
  const [first] = nodes;
  return show(element('h2', {}, 'This run'),
    list([['Trace', path], ['Command', first?.command], ['Host', first?.host],
      [`Node ${first?.number}`, first?.fate]]),
    paragraph('Click on a call for its details. Turn the wheel to zoom, and drag to move. ' +
      'Drag on the ruler to select a range. Press ? for the keys.'));
}

export function startDetails() {
  watch(['call', 'isDark'], () => (state.call ? showCall(state.call) : showRun()));
}
