// The flame graph: each call path as wide as its time, the widest first.
import { colourOf } from './colours.js';
import { element, freshContext, hideTooltip, note, showTooltip } from './dom.js';
import { drawLabel } from './draw.js';
import { counted, duration, percent } from './format.js';
import { ROW } from './layout.js';
import { change, nameOf } from './state.js';
import { shown } from './timeline.js';
/** @import { Path } from './types.js' */

const MARGIN = 8;

/** @typedef {{path: Path, depth: number, start: number, end: number}} Box times from the left */

/** @param {Path[]} paths */
function boxesOf(paths) {
  /** @type {number[][]} */
  const children = [[], ...paths.map(() => [])];
  paths.forEach(([parent], i) => children[parent].push(i + 1));
  /** @type {Box[]} */
  const boxes = [];
  /** @param {number} place @param {number} depth @param {number} start */
  const layOut = (place, depth, start) => {
    for (const child of children[place].sort((a, b) => paths[b - 1][3] - paths[a - 1][3])) {
      const path = paths[child - 1];
      boxes.push({ path, depth, start, end: start + path[3] });
      layOut(child, depth + 1, start);
      start += path[3];
    }
    return start;
  };
  return { whole: layOut(0, 0, 0), boxes };
}

/** @param {Path[]} paths */
export function flamePanel(paths) {
  const { whole, boxes } = boxesOf(paths);
  if (!whole) return [note('No calls here.')];
  const canvas = element('canvas', { id: 'flame', role: 'img', ariaLabel: 'Flame graph' });
  const depth = boxes.reduce((most, box) => Math.max(most, box.depth + 1), 0);
  canvas.style.height = `${depth * ROW + MARGIN}px`;
  let widened = { start: 0, end: whole };
  /** @param {number} time */
  const xOf = (time) => MARGIN + (canvas.clientWidth - 2 * MARGIN) *
    Math.min(Math.max((time - widened.start) / (widened.end - widened.start), 0), 1);

  const draw = () => {
    const context = freshContext(canvas);
    for (const { path: [, fn, , total], depth: row, start, end } of boxes) {
      const [left, width] = [xOf(start), xOf(end) - xOf(start)];
      if (width < 0.3) continue;
      context.globalAlpha = shown.matches?.[fn] ?? true ? 1 : 0.25;
      context.fillStyle = colourOf(nameOf(fn));
      context.fillRect(left, MARGIN + row * ROW, width > 2 ? width - 1 : width, ROW - 1);
      context.globalAlpha = Math.max(context.globalAlpha, 0.65);
      drawLabel(context, nameOf(fn), left, MARGIN + (row + 0.5) * ROW, width, percent(total, whole));
    }
  };
  /** @param {MouseEvent} event */
  const boxAt = ({ offsetX, offsetY }) => boxes.find((box) =>
    box.depth === Math.floor((offsetY - MARGIN) / ROW) &&
    xOf(box.start) <= offsetX && offsetX < xOf(box.end));

  canvas.onmousemove = (event) => {
    const [, fn, calls = 0, total = 0, self = 0] = boxAt(event)?.path ?? [];
    if (fn === undefined) return hideTooltip();
    return showTooltip(event, nameOf(fn), `${duration(total)}, ${percent(total, whole)} of the range`,
      `${duration(self)} in itself, ${counted(calls, 'call')}`);
  };
  canvas.onmouseleave = hideTooltip;
  canvas.onclick = (event) => {
    const box = boxAt(event);
    widened = box ?? { start: 0, end: whole };
    draw();
    if (box) change({ function: box.path[1] });
  };
  new ResizeObserver(draw).observe(canvas);
  return [canvas, note('Click on a call path to widen it, and beside them all to go back.')];
}
