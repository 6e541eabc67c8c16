// The shapes on the canvases.
import { colourOf, theme } from './colours.js';
import { duration, moment, value } from './format.js';
import { nameOf } from './state.js';
/** @import { Runs } from './picture.js' */
/** @import { Blip, Range, Reading } from './types.js' */

const LEAST_LABELLED_WIDTH = 26;
const DIMMED = 0.22;

/** Between times and places on a canvas. */
export class Scale {
  /** @param {Range} range @param {number} left @param {number} right */
  constructor({ since, until }, left, right) {
    this.since = since;
    this.until = until;
    this.left = left;
    this.right = Math.max(right, left + 1);
    this.perPixel = (until - since) / (this.right - left);
  }

  /** @param {number} time */
  x(time) {
    return this.left + (time - this.since) / this.perPixel;
  }

  /** Kept near the canvas, which draws huge shapes wrongly. @param {number} time */
  clampedX(time) {
    return Math.min(Math.max(this.x(time), this.left - 4), this.right + 4);
  }

  /** @param {number} x */
  time(x) {
    return this.since + (x - this.left) * this.perPixel;
  }

  /** Round times, about `apart` pixels from one another. @param {number} apart */
  ticks(apart) {
    const power = 10 ** Math.floor(Math.log10(Math.max(1, apart * this.perPixel)));
    const step = power * ([1, 2, 5].find((m) => m * power >= apart * this.perPixel) ?? 10);
    const first = Math.ceil(this.since / step);
    const length = Math.floor(this.until / step) - first + 1;
    return { step, times: Array.from({ length }, (_, i) => (first + i) * step) };
  }
}

/** @param {number} x */
const snap = (x) => Math.round(x * devicePixelRatio) / devicePixelRatio;

/**
 * As much of the text as fits, and then `extra` if that fits too.
 * @param {CanvasRenderingContext2D} context
 * @param {string} text @param {number} x @param {number} y @param {number} width
 */
export function drawLabel(context, text, x, y, width, extra = '') {
  if (width < LEAST_LABELLED_WIDTH) return;
  const room = width - 7;
  let shown = text.slice(0, Math.ceil(room / 3));
  let used = context.measureText(shown).width;
  for (let length = shown.length; used > room && length > 1;) {
    length = Math.min(length - 1, Math.floor(length * room / used));
    shown = `${text.slice(0, length)}…`;
    used = context.measureText(shown).width;
  }
  context.fillStyle = theme.ink;
  context.fillText(shown, x + 4, y);
  if (extra && used + 8 + context.measureText(extra).width < room) {
    context.globalAlpha *= 0.65;
    context.fillText(extra, x + 12 + used, y);
  }
}

/**
 * @param {CanvasRenderingContext2D} context @param {Scale} scale @param {Runs} runs
 * @param {number} y @param {number} height
 * @param {{isStrip?: boolean, matches?: boolean[] | null}} options
 */
export function drawRuns(context, scale, runs, y, height, { isStrip, matches }) {
  const pixel = 1 / devicePixelRatio;
  let painted = -Infinity;
  for (let i = runs.after(scale.since); i < runs.length && runs.starts[i] < scale.until; i++) {
    const left = Math.max(snap(scale.clampedX(runs.starts[i])), painted);
    const right = Math.max(snap(scale.clampedX(runs.ends[i])), left + pixel);
    const density = runs.densities[i];
    const name = nameOf(runs.functions[i]);
    const emphasis = !matches || matches[runs.functions[i]] ? 1 : DIMMED;
    const gap = !density && right - left > 3 ? pixel : 0;
    context.globalAlpha = emphasis * (density && !isStrip ? 0.3 + density * 0.065 : 1);
    context.fillStyle = colourOf(name);
    context.fillRect(left, y, right - left - gap, height);
    if (height > 10 && right - left >= LEAST_LABELLED_WIDTH) {
      const start = Math.max(left, scale.left);
      const isWhole = runs.starts[i] >= scale.since && runs.ends[i] < scale.until;
      const length = isWhole && right - left > 100 ? duration(runs.ends[i] - runs.starts[i]) : '';
      context.globalAlpha = Math.max(emphasis, 0.65);
      drawLabel(context, name, start, y + height / 2 + 0.5, right - start,
        isStrip ? '' : density ? 'many calls' : length);
    }
    painted = right;
    // A self-contained page may have thousands of runs in one pixel.
    const next = scale.time(painted + pixel / 2);
    if (runs.ends[i + 1] <= next) i = Math.max(i, runs.after(next) - 1);
  }
  context.globalAlpha = 1;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {number} left @param {number} right @param {number} y @param {number} height
 * @param {string} title
 */
export function drawHatching(context, left, right, y, height, title) {
  context.fillStyle = theme.shade;
  context.fillRect(left, y, right - left, height);
  context.strokeStyle = theme.faint;
  context.globalAlpha = 0.35;
  context.save();
  context.beginPath();
  context.rect(left, y, right - left, height);
  context.clip();
  context.beginPath();
  for (let x = left - height; x < right; x += 7) {
    context.moveTo(x, y + height);
    context.lineTo(x + height, y);
  }
  context.stroke();
  context.restore();
  context.globalAlpha = 1;
  drawLabel(context, title, left + 4, y + height - 8, right - left - 4);
}

/** @param {Blip} blip */
export const isTracerWork = ([, , , word]) => word === 'flush' || word === 'setup';
/** @param {Blip} blip */
export const blipTitle = ([, , , word, name]) =>
  (name && (name.includes(word) || ['mark', 'timer', 'event'].includes(word)) ? name
    : `${word} ${name}`.trim());

/** @param {Scale} scale @param {Blip[]} blips */
export const onScreen = (scale, blips) =>
  blips.filter(([start, end]) => end >= scale.since && start <= scale.until);

/**
 * A thin line from `y` up, and hatching below it for the calls to be drawn on.
 * @param {CanvasRenderingContext2D} context @param {Scale} scale @param {Blip[]} spans
 * @param {number} y @param {number} height
 */
export function drawTracerWork(context, scale, spans, y, height) {
  for (const [start, end, number, word, , total] of onScreen(scale, spans).filter(isTracerWork)) {
    const [left, right] = [scale.clampedX(start), scale.clampedX(end)];
    context.globalAlpha = 1;
    if (number === 1 && right - left > 5) drawHatching(context, left, right, y, height, word);
    context.globalAlpha = 0.7 * Math.min(1, total / Math.max(end - start, scale.perPixel));
    context.fillStyle = theme.faint;
    context.fillRect(left, y - 3, Math.max(right - left, 1), 2);
  }
  context.globalAlpha = 1;
}

/** The shorter lie on top. @param {Scale} scale @param {Blip[]} spans */
export const shownSpans = (scale, spans) => onScreen(scale, spans)
  .filter((span) => !isTracerWork(span)).sort((a, b) => (b[1] - b[0]) - (a[1] - a[0]));

/**
 * @param {CanvasRenderingContext2D} context @param {Scale} scale @param {Blip[]} spans
 * @param {number} y
 */
export function drawSpans(context, scale, spans, y) {
  for (const span of shownSpans(scale, spans)) {
    const left = Math.max(scale.clampedX(span[0]), scale.left);
    const width = Math.max(scale.clampedX(span[1]) - left, 1);
    context.fillStyle = colourOf(span[4] || span[3]);
    context.beginPath();
    context.roundRect(left, y + 1, width > 3 ? width - 1 : width, 14, width > 8 ? 4 : 0);
    context.fill();
    drawLabel(context, blipTitle(span), left, y + 8.5, width);
  }
}

/**
 * @param {CanvasRenderingContext2D} context @param {Scale} scale @param {Blip[]} marks
 * @param {number} y
 */
export function drawMarks(context, scale, marks, y) {
  const shown = onScreen(scale, marks).sort((a, b) => a[0] - b[0]);
  let painted = -Infinity;
  shown.forEach((mark, i) => {
    const x = scale.x(mark[0]);
    const room = (i + 1 < shown.length ? scale.x(shown[i + 1][0]) : scale.right) - x;
    if (x - painted < 1 && room < 8) return;
    const radius = room < 4 && x - painted < 4 ? 1 : 4.5;
    painted = x;
    context.fillStyle = theme.accent;
    context.beginPath();
    context.moveTo(x, y + 3.5);
    context.lineTo(x + radius, y + 8.5);
    context.lineTo(x, y + 13.5);
    context.lineTo(x - radius, y + 8.5);
    context.fill();
    drawLabel(context, blipTitle(mark), x + 3, y + 9, room - 8);
  });
}

/**
 * A step chart, scaled to what is on screen.
 * @param {CanvasRenderingContext2D} context @param {Scale} scale @param {Reading[]} readings
 * @param {{y: number, height: number, end: number, name: string}} lane
 */
export function drawCounter(context, scale, readings, { y, height, end, name }) {
  const first = Math.max(0, readings.findLastIndex(([, time]) => time < scale.since));
  const shown = readings.slice(first).filter(([start]) => start <= scale.until)
    .map(([, time, , , least, most, last]) =>
      (time < scale.since ? [time, last, last, last] : [time, least, most, last]));
  if (!shown.length) return;
  const low = shown.reduce((sofar, [, least]) => Math.min(sofar, least), 0);
  const high = shown.reduce((sofar, [, , most]) => Math.max(sofar, most), 0);
  /** @param {number} level */
  const yOf = (level) => y + height - 3 - (height - 7) * (level - low) / (high - low || 1);
  context.beginPath();
  let held = 0;
  for (const [time, least, most, last] of [...shown, [end, 0, 0, 0]]) {
    for (const next of [held, least, most, last]) context.lineTo(scale.clampedX(time), yOf(next));
    held = last;
  }
  context.fillStyle = context.strokeStyle = colourOf(name);
  context.stroke();
  context.globalAlpha = 0.45;
  context.fill();
  context.globalAlpha = 1;
  context.fillStyle = theme.ink;
  context.fillText(low < 0 ? `${value(low)} to ${value(high)}` : value(high), scale.left + 4, y + 9);
}

/** @param {CanvasRenderingContext2D} context @param {Scale} scale @param {number} height */
export function drawGrid(context, scale, height, withTimes = false) {
  const widest = context.measureText(moment(scale.until, 100 * scale.perPixel)).width;
  const { step, times } = scale.ticks(Math.max(90, widest + 24));
  for (const time of times) {
    context.fillStyle = theme.line;
    context.fillRect(snap(scale.x(time)), 0, 1, height);
    context.fillStyle = theme.faint;
    if (withTimes && scale.x(time) + widest + 6 < scale.right) {
      context.fillText(moment(time, step, scale.until), scale.x(time) + 5, height / 2);
    }
  }
}

/**
 * @param {CanvasRenderingContext2D} context @param {Scale} scale @param {Range | null} range
 * @param {number} height
 */
export function drawRange(context, scale, range, height) {
  if (!range) return;
  const [left, right] = [scale.clampedX(range.since), scale.clampedX(range.until)].map(snap);
  context.fillStyle = theme.accent;
  context.globalAlpha = 0.12;
  context.fillRect(left, 0, right - left, height);
  context.globalAlpha = 1;
  context.fillRect(left, 0, 1, height);
  context.fillRect(right, 0, 1, height);
}
