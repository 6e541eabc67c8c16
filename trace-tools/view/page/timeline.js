// The tracks: asks for what is on screen, and draws the newest answer while it waits for the next.
import { theme } from './colours.js';
import { byId, canvasById, element, faint, fill, freshContext } from './dom.js';
import {
  Scale, drawCounter, drawGrid, drawHatching, drawMarks, drawRange, drawRuns, drawSpans,
  drawTracerWork, onScreen,
} from './draw.js';
import { count, duration } from './format.js';
import {
  ROW, headroom, laneOfTrack, lanesBetween, layOut, layoutHeight, toggle, unfoldTo,
} from './layout.js';
import { drawArrows } from './messages.js';
import { oneAtATime } from './source.js';
import { change, setView, state, trace, viewLength, watch } from './state.js';
/** @import { Lane } from './layout.js' */
/** @import { Picture } from './picture.js' */
/** @import { Arrows, Call, Range, WantedRows } from './types.js' */

const SPARE_HEIGHT = 100;
const REST_MS = 150;

const canvas = canvasById('timeline');
const scroller = byId('scroller');

export const shown = {
  /** @type {Picture | null} */ picture: null,
  /** @type {Arrows | null} null while they are not ready */ arrows: null,
  hidesArrows: false,
  /** @type {Range | null} a range that is still being dragged out */ draft: null,
  /** @type {boolean[] | null} for each function, while there is a search */ matches: null,
};

/** @param {Range} range */
export const scaleOf = (range = state.view) =>
  new Scale(range, byId('labels').offsetWidth, canvas.clientWidth);

/** A power of two, so that moving sideways keeps the columns. @param {Scale} scale */
export const stepFor = (scale) => 2 ** Math.max(0, Math.round(Math.log2(scale.perPixel)));

/** @param {number} spare */
const visibleLanes = (spare = 0) =>
  lanesBetween(state.scroll - spare, state.scroll + canvas.clientHeight + spare);

/** @param {Lane} lane @param {number} spare */
function visibleRows({ top, rows = 0 }, spare = 0) {
  const firstRow = Math.max(0, Math.min(rows - 1, Math.floor((state.scroll - spare - top) / ROW)));
  const end = Math.min(rows, Math.ceil((state.scroll + canvas.clientHeight + spare - top) / ROW));
  return { firstRow, rows: Math.max(end - firstRow, Math.min(rows, 1)) };
}

let wantsExact = false;
let restTimer = 0;

const fetchPicture = oneAtATime(async () => {
  const lanes = visibleLanes(SPARE_HEIGHT);
  /** @type {Map<number, WantedRows>} */
  const tracks = new Map();
  for (const lane of lanes) {
    const track = lane.track?.index;
    if (track !== undefined && !tracks.has(track)) {
      tracks.set(track, { track, ...visibleRows(lane, SPARE_HEIGHT) });
    }
  }
  const { view, scroll, toggled } = state;
  const step = stepFor(scaleOf());
  const spare = viewLength() / 20 + 4 * step;
  const range = { since: Math.floor((view.since - spare) / step) * step, until: view.until + spare };
  const nodes = [...new Set(lanes.map(({ node }) => node))];
  const [picture, arrows] = await Promise.all([trace.source.picture({
    ...range,
    step,
    tracks: [...tracks.values()],
    nodes: nodes.filter((node) => trace.source.about.nodes[node].hasLanes),
    exact: Number(wantsExact),
  }), shown.arrows && trace.source.arrows(range, nodes)]);
  shown.picture = picture;
  shown.arrows = arrows ?? shown.arrows;
  clearTimeout(restTimer);
  if (picture.isRough) restTimer = setTimeout(() => refresh(true), REST_MS);
  else if (view === state.view && scroll === state.scroll && toggled === state.toggled) setBusy(false);
  redraw();
});

/** @param {boolean} isBusy */
function setBusy(isBusy) {
  canvas.ariaBusy = `${isBusy}`;
}

function refresh(exact = false) {
  wantsExact = exact;
  setBusy(true);
  redraw();
  fetchPicture();
}

/** @param {CanvasRenderingContext2D} context @param {Scale} scale @param {Lane} lane */
function drawLane(context, scale, lane) {
  const y = lane.top - state.scroll;
  const node = trace.source.about.nodes[lane.node];
  const ofTrack = lane.track && shown.picture?.tracks.get(lane.track.index);
  const ofNode = shown.picture?.nodes.get(lane.node);
  const { matches } = shown;
  if (lane.kind === 'counter' && ofNode) {
    drawCounter(context, scale, ofNode.counters.filter((reading) => reading[3] === lane.counter),
      { y, height: lane.height, end: node.end, name: lane.title });
  }
  if (!ofTrack) return;
  if (lane.kind === 'marks') drawMarks(context, scale, ofTrack.marks, y);
  if (lane.kind === 'spans') drawSpans(context, scale, ofTrack.spans, y);
  if (lane.kind !== 'strip' && lane.kind !== 'calls') return;

  const first = y + headroom(lane);
  const top = Math.max(first, 0);
  const height = Math.min(first + (lane.rows ?? 1) * ROW - 1, canvas.clientHeight) - top;
  const pauses = onScreen(scale, ofNode?.spans ?? []).map(([start, end]) => [start, end]);
  if (node.pausedSince !== undefined) pauses.push([node.pausedSince, node.end]);
  for (const [start, end] of pauses) {
    drawHatching(context, scale.clampedX(start), scale.clampedX(end), top, height, 'paused');
  }
  if (lane.kind === 'strip') {
    drawRuns(context, scale, ofTrack.strip, first, ROW - 1, { isStrip: true, matches });
    return;
  }
  drawTracerWork(context, scale, ofTrack.spans, top, height);
  const { firstRow, rows } = visibleRows(lane);
  for (let row = firstRow; row < firstRow + rows; row++) {
    const runs = ofTrack.rows[row];
    if (runs) drawRuns(context, scale, runs, first + row * ROW, ROW - 1, { matches });
  }
}

/** @param {CanvasRenderingContext2D} context @param {Scale} scale @param {Lane} lane */
function drawCrash(context, scale, lane) {
  const { node, track, top, height, kind } = lane;
  const { crash, crashThread, end } = trace.source.about.nodes[node];
  if (!crash || end < scale.since || end > scale.until) return;
  const [x, y] = [Math.round(scale.x(end)), top - state.scroll];
  context.fillStyle = theme.danger;
  context.fillRect(x, y, 2, height);
  if (!track || (kind !== 'calls' && kind !== 'strip')) return;
  if ((crashThread ?? track.thread.number) !== track.thread.number) return;
  const width = context.measureText(crash).width + 10;
  const left = x + width < scale.right ? x : x - width;
  const flagTop = Math.max(y + headroom(lane), 0);
  context.fillRect(left, flagTop, width, ROW - 1);
  context.fillStyle = theme.paper;
  context.fillText(crash, left + 5, flagTop + ROW / 2);
}

/** @param {number} track @param {number} row the top of where it is drawn, in all the lanes */
export function rowTop(track, row) {
  const lane = laneOfTrack.get(track);
  return lane ? lane.top + headroom(lane) + Math.min(row, (lane.rows ?? 1) - 1) * ROW : 0;
}

/** @param {CanvasRenderingContext2D} context @param {Scale} scale @param {Call} call */
function drawChosen(context, scale, { track, row, start, end }) {
  const left = scale.clampedX(start);
  context.strokeStyle = theme.ink;
  context.lineWidth = 2;
  context.strokeRect(left, rowTop(track, row) - state.scroll,
    Math.max(scale.clampedX(end) - left, 1), ROW - 1);
}

/** @param {Scale} scale */
export function arrowLines(scale) {
  const middle = ROW / 2 - state.scroll;
  return (shown.hidesArrows ? [] : shown.arrows?.arrows ?? []).map((arrow) => {
    const [from, sent, to, received, , , fromRow, toRow] = arrow;
    const [y1, y2] = [rowTop(from, fromRow) + middle, rowTop(to, toRow) + middle];
    return { arrow, x1: scale.x(sent), y1, x2: scale.x(received), y2 };
  });
}

/** @param {CanvasRenderingContext2D} context @param {Scale} scale */
function drawMessages(context, scale) {
  drawArrows(context, arrowLines(scale));
  const stride = shown.hidesArrows ? 1 : shown.arrows?.stride ?? 1;
  byId('thinned').textContent = stride > 1 ? `Arrows for 1 in ${count(stride)} messages` : '';
}

/** @param {Scale} scale */
function drawRuler(scale) {
  const ruler = canvasById('ruler');
  const context = freshContext(ruler);
  drawGrid(context, scale, ruler.clientHeight, true);
  drawRange(context, scale, shown.draft ?? state.range, ruler.clientHeight);
  context.fillStyle = theme.shade;
  context.fillRect(0, 0, scale.left, ruler.clientHeight);
  context.fillStyle = theme.faint;
  const { since, until } = shown.draft ?? state.view;
  context.fillText(`${duration(until - since)} ${shown.draft ? 'selected' : 'on screen'}`, 12,
    ruler.clientHeight / 2);
}

let frame = 0;

export function redraw() {
  frame ||= requestAnimationFrame(() => {
    frame = 0;
    const scale = scaleOf();
    const context = freshContext(canvas);
    drawRuler(scale);
    drawGrid(context, scale, canvas.clientHeight);
    for (const lane of visibleLanes()) {
      context.fillStyle = theme.line;
      if (lane.isOpen) {
        context.fillRect(0, lane.top - state.scroll, scale.right, 1);
      }
      drawLane(context, scale, lane);
      drawCrash(context, scale, lane);
    }
    drawMessages(context, scale);
    drawRange(context, scale, shown.draft ?? state.range, canvas.clientHeight);
    if (state.call) drawChosen(context, scale, state.call);
  });
}

/** @param {Lane} lane */
function labelOf({ kind, key, isOpen, className, title, subtitle, top, height }) {
  const label = element(key ? 'button' : 'div', { className: `label ${className}` },
    element('span', {}, title, subtitle && faint(subtitle)));
  label.title = `${title} ${subtitle ?? ''}`;
  if (key) Object.assign(label, { id: `label-${key}`, onclick: () => toggle(key) });
  if (isOpen !== undefined) label.ariaExpanded = `${isOpen}`;
  if (kind === 'calls') label.classList.add('calls');
  Object.assign(label.style, { top: `${top}px`, height: `${height}px` });
  return label;
}

function showLanes() {
  byId('extent').style.height = `${layoutHeight()}px`;
  if (Math.abs(scroller.scrollTop - state.scroll) >= 1) scroller.scrollTop = state.scroll;
  state.scroll = scroller.scrollTop;
  const focused = document.activeElement?.id ?? '';
  fill(byId('labels'), visibleLanes(SPARE_HEIGHT).map(labelOf));
  if (focused.startsWith('label-')) byId(focused)?.focus({ preventScroll: true });
  refresh();
}

/** Chooses a call, and brings it on screen at a size that can be read. @param {Call} call */
export function goTo(call) {
  unfoldTo(trace.tracks[call.track], call.row);
  const length = call.end - call.start;
  const fits = length > viewLength() / 40 && length < viewLength();
  const wanted = fits ? viewLength() : length * 4;
  if (!fits || call.start < state.view.since || call.end > state.view.until) {
    setView((call.start + call.end - wanted) / 2, wanted);
  }
  scrollTo(call.track, call.row);
  change({ call });
}

/** @param {number} track @param {number} row */
export function scrollTo(track, row) {
  const top = rowTop(track, row);
  if (top < state.scroll || top + ROW > state.scroll + canvas.clientHeight) {
    change({ scroll: Math.max(0, top - canvas.clientHeight / 2) });
  }
}

export async function startArrows() {
  if (!trace.source.about.hasMessages || !await trace.source.traffic()) return;
  shown.arrows = { stride: 1, arrows: [] };
  refresh();
}

export function startTimeline() {
  layOut();
  watch(['folding', 'toggled'], layOut);
  watch(['folding', 'toggled', 'scroll'], showLanes);
  watch(['view'], refresh);
  watch(['range', 'call', 'search', 'isDark'], redraw);
  scroller.onscroll = () => {
    if (scroller.scrollTop !== state.scroll) change({ scroll: scroller.scrollTop });
  };
  new ResizeObserver(showLanes).observe(scroller);
}
