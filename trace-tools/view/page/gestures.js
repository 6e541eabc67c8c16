// What the pointer and the keys do on the timeline.
import { showCrash, showFacts } from './details.js';
import { byId, followDrag, hideTooltip, showTooltip } from './dom.js';
import { blipTitle, isTracerWork, onScreen, shownSpans } from './draw.js';
import { count, counted, duration, moment, size, value } from './format.js';
import { ROW, headroom, lanesBetween } from './layout.js';
import { distanceTo } from './messages.js';
import { oneAtATime } from './source.js';
import {
  change, nameOf, placeOf, rangeBetween, setView, state, trace, trackTitle, viewLength, zoom,
  zoomTo,
} from './state.js';
import { arrowLines, redraw, scaleOf, shown } from './timeline.js';
/** @import { Lane } from './layout.js' */
/** @import { Blip, Call, Spot } from './types.js' */

const NEAR_PIXELS = 4;

const canvas = byId('timeline');
/** @type {MouseEvent | null} */
let pointer = null;

/** @typedef {{title: string, lines: string[], spot?: Spot, open?: () => void}} Target */

/** @param {Blip | undefined} blip @param {number} track @returns {Target | undefined} */
function blipTarget(blip, track) {
  if (!blip) return undefined;
  const [start, end, number, word, , total] = blip;
  const isWork = isTracerWork(blip);
  const what = number > 1 ? `${count(number)} × ${word}` : word;
  return {
    title: isWork ? 'The tracer’s own work' : blipTitle(blip),
    lines: [total ? `${what}, ${duration(total)}` : `${what}, at ${moment(start)}`],
    open: isWork ? undefined
      : () => showFacts({ track, since: number > 1 ? start : end, until: end }),
  };
}

/** @param {Lane} lane @param {number} time @returns {Target | undefined} */
function counterTarget(lane, time) {
  const reading = shown.picture?.nodes.get(lane.node)?.counters
    .findLast(([start, , , counter]) => counter === lane.counter && start <= time);
  if (!reading) return undefined;
  const [, end, number, , least, most, last] = reading;
  const many = `${counted(number, 'value')} from ${value(least)} to ${value(most)}`;
  return { title: `${lane.title}: ${value(last)}`, lines: [number > 1 ? many : `since ${moment(end)}`] };
}

/** @param {Lane} lane @param {number} row @param {number} time @returns {Target | undefined} */
function callTarget({ kind, track }, row, time) {
  const sent = track && shown.picture?.tracks.get(track.index);
  const runs = kind === 'strip' ? sent?.strip : sent?.rows[row];
  const i = runs?.at(time, scaleOf().perPixel) ?? -1;
  if (!track || !runs || i < 0) return undefined;
  const [fn, step] = [runs.functions[i], shown.picture?.step ?? 1];
  const isOneCall = !runs.densities[i];
  // A run's edges are right to a column, so its middle is surely inside the call.
  const inside = isOneCall ? (runs.starts[i] + runs.ends[i]) / 2
    : Math.min(Math.max(time, runs.starts[i]), runs.ends[i]);
  const slack = isOneCall || kind === 'strip' ? 0 : 2 * step;
  const spot = { track: track.index, since: inside - slack, until: inside + slack };
  return {
    title: nameOf(fn),
    lines: isOneCall || kind === 'strip' ? [] : ['among calls too short to draw'],
    spot: kind === 'strip' ? spot : { ...spot, row, function: fn },
  };
}

/** @param {MouseEvent} event @returns {Target | undefined} */
function targetAt({ clientX, clientY }) {
  const y = clientY - canvas.getBoundingClientRect().top + state.scroll;
  const [lane] = lanesBetween(y, y);
  if (!lane) return undefined;
  const scale = scaleOf();
  const time = scale.time(clientX);
  const near = NEAR_PIXELS * scale.perPixel;
  const node = trace.source.about.nodes[lane.node];
  if (node.crash && time >= node.end && time < node.end + 16 * near) {
    return { title: `Node ${node.number} ${node.fate}`, lines: [], open: () => showCrash(lane.node) };
  }
  if (lane.kind === 'counter') return counterTarget(lane, time);
  const track = lane.track?.index ?? -1;
  const sent = shown.picture?.tracks.get(track);
  if (!sent || lane.kind === 'more') return undefined;
  /** @param {Blip} blip */
  const distance = ([start, end]) => Math.max(start - time, time - end, 0);
  if (lane.kind === 'marks') {
    const marks = sent.marks.filter((mark) => distance(mark) < near);
    return blipTarget(marks.sort((a, b) => distance(a) - distance(b))[0], track);
  }
  if (lane.kind === 'spans') {
    return blipTarget(shownSpans(scale, sent.spans).findLast((s) => distance(s) < near / 4), track);
  }
  const work = onScreen(scale, sent.spans).find((span) =>
    isTracerWork(span) && distance(span) < near / 4);
  const call = callTarget(lane, Math.floor((y - lane.top - headroom(lane)) / ROW), time);
  return call ?? blipTarget(work, track);
}

/** @param {MouseEvent} event @returns {Target | undefined} */
function arrowAt({ clientX, offsetY }) {
  const found = arrowLines(scaleOf()).find((line) => distanceTo(line, clientX, offsetY) < 2);
  if (!found) return undefined;
  const [from, sent, to, received, bytes, tag] = found.arrow;
  return {
    title: `A message of ${size(bytes)}, tag ${tag}`,
    lines: [`from ${trackTitle(trace.tracks[from])}`, `to ${trackTitle(trace.tracks[to])}`,
      `received ${duration(Math.max(received - sent, 0))} after it was sent`],
  };
}

/** @param {Call} call */
const callLines = ({ start, end, function: fn }) => [duration(end - start), placeOf(fn)];

const completeTooltip = oneAtATime(async () => {
  const asked = pointer;
  const target = asked && (arrowAt(asked) ?? targetAt(asked));
  const call = target?.spot && !target.lines.length && await trace.source.call(target.spot);
  if (call && asked && asked === pointer) showTooltip(asked, nameOf(call.function), ...callLines(call));
});

/** @param {MouseEvent} event */
function hover(event) {
  pointer = event;
  const target = event.buttons ? undefined : arrowAt(event) ?? targetAt(event);
  if (!target) return hideTooltip();
  // The same call keeps its lines until the answer is there, so that nothing flickers.
  const kept = [...byId('tooltip').children].map((line) => line.textContent ?? '');
  const isSame = !target.lines.length && kept[0] === target.title;
  showTooltip(event, target.title, ...(isSame ? kept.slice(1) : target.lines));
  return completeTooltip();
}

/** @param {MouseEvent} event */
async function choose(event) {
  const target = targetAt(event);
  const call = target?.spot ? await trace.source.call(target.spot) : null;
  change({ call });
  target?.open?.();
  return call;
}

/** @param {PointerEvent} down */
function selectRange(down) {
  const from = scaleOf().time(down.clientX);
  followDrag(down, ({ clientX }) => {
    shown.draft = rangeBetween(from, scaleOf().time(clientX));
    redraw();
  }, () => {
    const range = shown.draft;
    shown.draft = null;
    change({ range });
  });
}

/** @param {PointerEvent} down */
function pan(down) {
  const { view: { since }, scroll } = state;
  const { perPixel } = scaleOf();
  followDrag(down, ({ clientX, clientY }) => {
    canvas.classList.add('dragging');
    setView(since - (clientX - down.clientX) * perPixel, viewLength());
    change({ scroll: Math.max(0, scroll - (clientY - down.clientY)) });
  }, (hasMoved) => {
    canvas.classList.remove('dragging');
    if (!hasMoved) choose(down);
  });
}

/** @param {WheelEvent} event */
function turnWheel(event) {
  event.preventDefault();
  hideTooltip();
  const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
  const scale = scaleOf();
  if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
    setView(state.view.since + (event.deltaX || event.deltaY) * pixels * scale.perPixel, viewLength());
  } else {
    // A pinch comes as small turns with Ctrl.
    const speed = event.ctrlKey && Math.abs(event.deltaY) < 50 ? 0.015 : 0.004;
    zoom(2 ** (event.deltaY * pixels * speed), scale.time(Math.max(event.clientX, scale.left)));
  }
}

/** @param {number} factor */
export function zoomAtPointer(factor) {
  hideTooltip();
  zoom(factor, pointer ? scaleOf().time(pointer.clientX) : state.view.since + viewLength() / 2);
}

export function startGestures() {
  const ruler = byId('ruler');
  ruler.onpointerdown = selectRange;
  canvas.onpointerdown = (down) => down.button === 0 && (down.shiftKey ? selectRange : pan)(down);
  canvas.onmousemove = hover;
  canvas.onmouseleave = () => {
    pointer = null;
    hideTooltip();
  };
  canvas.ondblclick = async (event) => {
    const call = await choose(event);
    if (call) zoomTo(call.start, call.end);
  };
  for (const target of [canvas, ruler]) target.addEventListener('wheel', turnWheel, { passive: false });
}
