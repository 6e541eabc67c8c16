// The whole run in small, with a window on what the timeline shows.
import { theme } from './colours.js';
import { canvasById, followDrag, freshContext } from './dom.js';
import { drawRange, drawRuns } from './draw.js';
import { duration } from './format.js';
import { setView, state, trace, viewLength, watch, wholeView, zoomTo } from './state.js';
import { scaleOf, stepFor } from './timeline.js';
/** @import { Picture } from './picture.js' */

const MOST_LINES = 38;
const MARGIN = 3;

const canvas = canvasById('overview');
const backdrop = document.createElement('canvas');
/** @type {Picture | null} */
let picture = null;

/** A few tracks show their calls, and many only their innermost ones. */
function wantedTracks() {
  const busy = trace.tracks.filter(({ thread }) => thread.depth);
  const every = Math.ceil(busy.length / MOST_LINES);
  const mostRows = busy.length > 2 ? 0 : Math.floor(MOST_LINES / busy.length);
  return busy.filter((_, i) => i % every === 0).map(({ index, thread }) =>
    ({ track: index, firstRow: 0, rows: Math.min(thread.depth, mostRows) }));
}

function drawBackdrop() {
  const context = freshContext(canvas);
  const scale = scaleOf(wholeView());
  const lines = wantedTracks().flatMap(({ track, rows }) => {
    const sent = picture?.tracks.get(track);
    return !sent ? [] : rows ? sent.rows.slice(0, rows) : [sent.strip];
  });
  const height = Math.min(8, Math.floor(MOST_LINES / lines.length));
  lines.forEach((runs, i) => drawRuns(context, scale, runs, MARGIN + i * height, height, {}));
  context.fillStyle = theme.danger;
  for (const { crash, end } of trace.source.about.nodes) {
    if (crash) context.fillRect(scale.x(end), 0, 2, canvas.clientHeight);
  }
  Object.assign(backdrop, { width: canvas.width, height: canvas.height });
  if (canvas.width) backdrop.getContext('2d')?.drawImage(canvas, 0, 0);
  draw();
}

function draw() {
  const context = freshContext(canvas);
  const scale = scaleOf(wholeView());
  const { clientWidth: width, clientHeight: height } = canvas;
  if (backdrop.width) context.drawImage(backdrop, 0, 0, width, height);
  drawRange(context, scale, state.range, height);
  const left = scale.x(state.view.since);
  const right = Math.max(scale.x(state.view.until), left + 2);
  context.fillStyle = theme.paper;
  context.globalAlpha = 0.4;
  context.fillRect(0, 0, left, height);
  context.fillRect(right, 0, width, height);
  context.globalAlpha = 1;
  context.fillStyle = theme.shade;
  context.fillRect(0, 0, scale.left, height);
  context.strokeStyle = theme.accent;
  context.lineWidth = 1.5;
  context.strokeRect(left + 0.75, 0.75, right - left - 1.5, height - 1.5);
  context.fillStyle = theme.faint;
  const { since, until } = trace.source.about;
  context.fillText(`${duration(until - since)} in all`, 12, height / 2);
}

/** Inside the window a drag moves it. Elsewhere it makes a new one. @param {PointerEvent} down */
function drag(down) {
  const scale = scaleOf(wholeView());
  const from = scale.time(down.clientX);
  const { since, until } = state.view;
  const slack = 4 * scale.perPixel;
  const holdsWindow = from > since - slack && from < until + slack &&
    viewLength() < 0.9 * (scale.until - scale.since);
  followDrag(down, ({ clientX }) => {
    const to = scale.time(clientX);
    if (holdsWindow) setView(since + to - from, until - since);
    else zoomTo(Math.min(from, to), Math.max(from, to));
  }, (hasMoved) => {
    if (!hasMoved) setView(from - viewLength() / 2, viewLength());
  });
}

export async function startOverview() {
  canvas.onpointerdown = drag;
  watch(['view', 'range'], draw);
  watch(['isDark'], drawBackdrop);
  const step = stepFor(scaleOf(wholeView()));
  picture = await trace.source.picture({ ...wholeView(), step, tracks: wantedTracks(), nodes: [] });
  new ResizeObserver(drawBackdrop).observe(canvas);
}
