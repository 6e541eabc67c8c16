// How long calls took, as a histogram whose bars lead to their slowest call.
import { swatch } from './colours.js';
import { element, link, note, numberCell, plainTable } from './dom.js';
import { counted, duration, moment } from './format.js';
import { change, nameOf, state, trace, trackTitle } from './state.js';
import { goTo } from './timeline.js';
/** @import { Bucket, Durations, Timed } from './types.js' */

const MOST_AXIS_LABELS = 7;

/** @param {Timed} timed */
async function jumpTo({ track, row, start, function: fn }) {
  const call = await trace.source.call({ track, row, since: start, until: start, function: fn });
  if (call) goTo(call);
}

/** Four buckets to each doubling; the empty ones are not sent. @param {Bucket[]} buckets */
function withGaps(buckets) {
  /** @type {(Bucket | {from: number})[]} */
  const all = [];
  let from = buckets[0].from;
  for (const bucket of buckets) {
    for (; from < bucket.from; from += 2 ** Math.max(0, Math.floor(Math.log2(from)) - 2)) {
      all.push({ from });
    }
    all.push(bucket);
    from = bucket.to;
  }
  return all;
}

/** Heights go by the logarithm, so that one slow call shows beside millions.
 * @param {Bucket[]} buckets */
function histogram(buckets) {
  const most = Math.log1p(Math.max(...buckets.map(({ count }) => count)));
  const all = withGaps(buckets);
  const labelled = Math.ceil(all.length / MOST_AXIS_LABELS);
  return element('div', { id: 'histogram' }, ...all.map((bucket, i) => {
    const label = i % labelled === 0 && element('span', {}, duration(bucket.from));
    if (!('count' in bucket)) return element('div', {}, label);
    const title = `${counted(bucket.count, 'call')} from ${duration(bucket.from)} to ${duration(bucket.to)}`;
    const bar = element('button', { title, ariaLabel: title, onclick: () => jumpTo(bucket.longest) }, label);
    bar.style.setProperty('--share', `${100 * Math.log1p(bucket.count) / most}%`);
    return bar;
  }));
}

/** @param {Timed[]} slowest */
function slowestTable(slowest) {
  const rows = slowest.map((call) => element('tr',
    { title: trackTitle(trace.tracks[call.track]), onclick: () => jumpTo(call) },
    element('td', {}, swatch(nameOf(call.function)), nameOf(call.function)),
    numberCell(`${call.isCut ? '≥ ' : ''}${duration(call.duration)}`),
    numberCell(moment(call.start, call.start / 1000))));
  return element('div', { id: 'slowest' },
    plainTable([['Slowest calls', ''], ['Took', 'number'], ['At', 'number']], rows));
}

/** @param {Durations} durations */
export function durationsPanel({ buckets, slowest, isFromPicture }) {
  const calls = counted(buckets.reduce((sum, { count }) => sum + count, 0), 'call');
  const fn = state.function;
  return [
    note(`${calls} of `, element('b', {}, fn === undefined ? 'all functions' : nameOf(fn)),
      isFromPicture && ' that this page has singly, with the tracer’s work',
      ', on logarithmic scales. A bar leads to its slowest call. ',
      fn === undefined ? 'For one function, click on it in the table.'
        : link(element('u', {}, 'All functions'), () => change({ function: undefined }))),
    buckets.length > 0 && element('div', { id: 'durations' }, histogram(buckets), slowestTable(slowest)),
  ];
}
