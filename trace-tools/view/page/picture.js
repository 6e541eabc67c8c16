// A picture as it is drawn: each row's runs, with their times.
/** @import { Blips, SentPicture } from './types.js' */

export class Runs {
  /** @param {number[]} sent @param {SentPicture} picture */
  constructor(sent, { since, step }) {
    this.length = sent.length / 4;
    this.starts = new Float64Array(this.length);
    this.ends = new Float64Array(this.length);
    this.functions = new Uint32Array(this.length);
    /** 0 for one call */
    this.densities = new Uint8Array(this.length);
    for (let i = 0, time = since; i < this.length; i++) {
      this.starts[i] = time += sent[4 * i] * step;
      this.ends[i] = time += sent[4 * i + 1] * step;
      this.functions[i] = sent[4 * i + 2];
      this.densities[i] = sent[4 * i + 3];
    }
  }

  /** The first run that ends after this time, or `length`. @param {number} time */
  after(time) {
    return firstWhere(this.length, (i) => this.ends[i] > time);
  }

  /** The run at this time, or one within `slack` of it; otherwise -1.
   * @param {number} time @param {number} slack */
  at(time, slack = 0) {
    const i = this.after(time);
    if (i < this.length && this.starts[i] <= time + slack) return i;
    return i > 0 && this.ends[i - 1] > time - slack ? i - 1 : -1;
  }
}

/** @param {number} length @param {(index: number) => boolean} holds from some index on */
export function firstWhere(length, holds) {
  let low = 0;
  for (let high = length; low < high;) {
    const middle = (low + high) >>> 1;
    if (holds(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** @typedef {Blips & {rows: Runs[], strip: Runs}} TrackPicture `rows` may have holes */

export class Picture {
  /** @param {SentPicture} sent */
  constructor(sent) {
    this.step = sent.step;
    this.isRough = Boolean(sent.isRough);
    /** @type {Map<number, Blips>} */
    this.nodes = new Map(sent.nodes.map((node) => [node.node, node]));
    /** @type {Map<number, TrackPicture>} */
    this.tracks = new Map(sent.tracks.map((track) => {
      /** @type {Runs[]} */
      const rows = [];
      track.rows.forEach((row, i) => { rows[track.firstRow + i] = new Runs(row, sent); });
      return [track.track, { ...track, rows, strip: new Runs(track.strip, sent) }];
    }));
  }
}
