// Messages: arrows on the timeline, and the matrix of who sent how much to whom.
import { theme } from './colours.js';
import {
  element, freshContext, hideTooltip, link, note, numberCell, plainTable, showTooltip,
} from './dom.js';
import { count, counted, size } from './format.js';
import { trace } from './state.js';
/** @import { Arrow, Flow, Matrix } from './types.js' */

const MOST_PAIRS = 200;
const AXIS = 30;
const HEAD = 6;

/** @typedef {{arrow: Arrow, x1: number, y1: number, x2: number, y2: number}} Line */

/** The more there are, the fainter. @param {CanvasRenderingContext2D} context @param {Line[]} lines */
export function drawArrows(context, lines) {
  context.strokeStyle = context.fillStyle = theme.ink;
  context.globalAlpha = Math.min(0.8, Math.max(0.12, 50 / lines.length));
  for (const { x1, y1, x2, y2 } of lines) {
    const angle = Math.atan2(y2 - y1, x2 - x1);
    context.beginPath();
    context.moveTo(x1, y1);
    context.lineTo(x2, y2);
    context.stroke();
    context.beginPath();
    context.moveTo(x2, y2);
    for (const side of [-0.45, 0.45]) {
      context.lineTo(x2 - HEAD * Math.cos(angle + side), y2 - HEAD * Math.sin(angle + side));
    }
    context.fill();
  }
  context.globalAlpha = 1;
}

/** @param {Line} line @param {number} x @param {number} y */
export function distanceTo({ x1, y1, x2, y2 }, x, y) {
  const [dx, dy] = [x2 - x1, y2 - y1];
  const along = Math.min(1, Math.max(0, ((x - x1) * dx + (y - y1) * dy) / (dx * dx + dy * dy || 1)));
  return Math.hypot(x1 + along * dx - x, y1 + along * dy - y);
}

/** @type {2 | 3} the field of a flow that gives its colour and rank */
let measure = 3;

/** Where there are more nodes than pixels, a cell stands for several. @param {Flow[]} flows */
function matrixCanvas(flows) {
  const canvas = element('canvas', { role: 'img', ariaLabel: 'Messages between nodes' });
  const numbers = trace.source.about.nodes.map(({ number }) => number);
  const places = new Map(numbers.map((number, i) => [number, i]));
  const group = Math.ceil(numbers.length / 128);
  const side = Math.ceil(numbers.length / group);
  const cells = Array.from({ length: side * side }, () => [0, 0, 0, 0]);
  for (const [from, to, messages, bytes] of flows) {
    const [row, column] = [from, to].map((number) => Math.floor((places.get(number) ?? 0) / group));
    cells[row * side + column][2] += messages;
    cells[row * side + column][3] += bytes;
  }
  const most = cells.reduce((value, cell) => Math.max(value, cell[measure]), 1);
  const cellSize = () => (canvas.clientHeight - AXIS) / side;

  new ResizeObserver(() => {
    const context = freshContext(canvas);
    const width = cellSize();
    const drawn = width > 5 ? width - 1 : width;
    cells.forEach((cell, i) => {
      context.fillStyle = cell[2] ? theme.accent : theme.shade;
      context.globalAlpha = cell[2] ? 0.15 + 0.85 * cell[measure] / most : 1;
      context.fillRect(AXIS + i % side * width, AXIS + Math.floor(i / side) * width, drawn, drawn);
    });
    context.globalAlpha = 1;
    context.fillStyle = theme.faint;
    context.textAlign = 'center';
    for (let i = 0; width > 0 && i < side; i += Math.ceil(24 / width)) {
      context.fillText(`${numbers[i * group]}`, AXIS + (i + 0.5) * width, AXIS - 9);
      context.fillText(`${numbers[i * group]}`, AXIS / 2, AXIS + (i + 0.5) * width);
    }
  }).observe(canvas);

  /** @param {number} i */
  const nodesOf = (i) => (group === 1 ? `node ${numbers[i]}`
    : `nodes ${numbers[i * group]} to ${numbers[(i + 1) * group - 1] ?? numbers.at(-1)}`);
  canvas.onmousemove = (event) => {
    const [row, column] = [event.offsetY, event.offsetX].map((at) => Math.floor((at - AXIS) / cellSize()));
    if (Math.min(row, column) < 0 || Math.max(row, column) >= side) return hideTooltip();
    const [, , messages, bytes] = cells[row * side + column];
    return showTooltip(event, `From ${nodesOf(row)} to ${nodesOf(column)}`,
      `${counted(messages, 'message')}, ${size(bytes)}`);
  };
  canvas.onmouseleave = hideTooltip;
  return canvas;
}

/** @param {Matrix} matrix @param {() => void} showAgain */
export function messagesPanel({ flows, isEstimate }, showAgain) {
  if (!flows.length) return [note('No message was both sent and received in this time, by these nodes.')];
  const sum = (/** @type {number} */ field) => flows.reduce((all, flow) => all + flow[field], 0);
  const rows = flows.toSorted((a, b) => b[measure] - a[measure] || a[0] - b[0] || a[1] - b[1])
    .slice(0, MOST_PAIRS)
    .map(([from, to, messages, bytes]) => element('tr', { title: `${count(bytes)} bytes` },
      ...[`${from}`, `${to}`, count(messages), size(bytes), size(bytes / messages)].map(numberCell)));
  const other = measure === 3 ? 2 : 3;
  return [
    note(`${isEstimate ? 'About ' : ''}${counted(sum(2), 'message')}, ${size(sum(3))}, with both ends ` +
      'here. Rows send and columns receive; ' +
      `the colour goes by ${measure === 3 ? 'bytes' : 'messages'}. `,
    link(element('u', {}, other === 2 ? 'By messages' : 'By bytes'), () => {
      measure = other;
      showAgain();
    })),
    element('div', { id: 'messages' }, matrixCanvas(flows), element('div', {},
      plainTable(['From', 'To', 'Messages', 'Size', 'Mean'].map((title) => [title, 'number']), rows))),
  ];
}
