// Numbers as the commands write them.

const UNITS = ['ns', 'µs', 'ms', 's'];

/** @param {number} number @param {string[]} units each a thousand times the last */
function scaled(number, units) {
  let unit = 0;
  for (; number >= 999.5 && unit + 1 < units.length; unit++) number /= 1000;
  const decimals = unit === 0 || number >= 99.95 ? 0 : number >= 9.995 ? 1 : 2;
  return `${number.toFixed(decimals)} ${units[unit]}`;
}

/** @param {number} ns */
export const duration = (ns) => scaled(ns, UNITS);
/** @param {number} bytes */
export const size = (bytes) => scaled(bytes, ['bytes', 'kB', 'MB', 'GB', 'TB']);
/** @param {number} number */
export const count = (number) => number.toLocaleString('en-US');
/** Of a counter. @param {number} number */
export const value = (number) =>
  (Number.isSafeInteger(number) ? count(number) : `${Number(number.toPrecision(6))}`);
/** @param {number} number @param {string} noun */
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? '' : 's'}`;
/** @param {number} part @param {number} whole */
export const percent = (part, whole) => `${(whole ? 100 * part / whole : 0).toFixed(1)}%`;

/**
 * A moment, with the digits that tell it from one that is `precision` later.
 * @param {number} ns
 * @param {number} precision
 * @param {number} largest chooses the unit
 */
export function moment(ns, precision = 1, largest = ns) {
  const unit = Math.min(UNITS.length - 1, Math.floor(Math.log10(Math.max(largest, 1)) / 3));
  const decimals = Math.max(0, 3 * unit - Math.floor(Math.log10(Math.max(precision, 1))));
  const digits = (ns / 1000 ** unit).toFixed(decimals);
  return `${digits.replace(/(?<=\.(\d{3})+)(?=\d)/g, '\u2009')} ${UNITS[unit]}`;
}
