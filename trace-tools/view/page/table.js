// The function table: `instr report` for the range.
import { swatch } from './colours.js';
import { element, faint, link, note } from './dom.js';
import { count, counted, duration, percent } from './format.js';
import { findNext } from './search.js';
import { change, nameOf, placeOf, state } from './state.js';
import { shown } from './timeline.js';
/** @import { Cost, Table } from './types.js' */

const ROWS_AT_ONCE = 200;
const MARKS = [['*', 'had calls that never returned'], ['~', 'times are estimates'],
  ['!', 'most of its time is the probes’']];

/** @type {{title: string, className: string, value: (cost: Cost) => number | string}[]} */
const COLUMNS = [
  { title: 'Function', className: 'name', value: ([fn]) => nameOf(fn) },
  { title: 'Self', className: 'number self', value: (cost) => cost[3] },
  { title: 'Share', className: 'number share', value: (cost) => cost[3] },
  { title: 'Total', className: 'number total', value: (cost) => cost[2] },
  { title: 'Calls', className: 'number calls', value: (cost) => cost[1] },
  { title: 'Mean', className: 'number mean', value: (cost) => (cost[1] ? cost[2] / cost[1] : 0) },
  { title: 'Place', className: 'place faint', value: ([fn]) => placeOf(fn) },
];

let order = { column: COLUMNS[1], isAscending: false };
let mostRows = ROWS_AT_ONCE;

/** @param {Cost} cost @param {number} allSelf @param {number} mostSelf @param {boolean} [isFromPicture] */
function rowOf(cost, allSelf, mostSelf, isFromPicture) {
  const [fn, calls, total, self] = cost;
  const marks = MARKS.filter((_, i) => cost[4 + i]).map(([mark]) => mark).join('');
  const lacksCalls = isFromPicture && cost[5];
  const texts = [duration(self), percent(self, allSelf), duration(total),
    `${lacksCalls ? '≥ ' : ''}${count(calls)}`, calls && !lacksCalls ? duration(total / calls) : '',
    placeOf(fn).replace(/.*\//, '')];
  const titles = [`${count(self)} ns`, '', `${count(total)} ns`, '', '', placeOf(fn)];
  const cells = texts.map((text, i) =>
    element('td', { className: COLUMNS[i + 1].className, title: titles[i] }, text));
  cells[1].style.setProperty('--share', percent(self, mostSelf));
  return element('tr', {
    className: fn === state.function ? 'chosen' : '',
    onclick: () => {
      change({ function: fn });
      findNext(false, fn);
    },
  }, element('td', { className: 'name', title: nameOf(fn) }, swatch(nameOf(fn)), nameOf(fn),
    marks && faint(` ${marks}`)), ...cells);
}

/** @param {typeof COLUMNS[0]} column @param {() => void} showAgain */
function titleOf(column, showAgain) {
  const title = element('th', { className: column.className }, link(column.title, () => {
    const isText = !column.className.includes('number');
    order = { column, isAscending: order.column === column ? !order.isAscending : isText };
    showAgain();
  }));
  if (order.column === column) title.ariaSort = order.isAscending ? 'ascending' : 'descending';
  return title;
}

/** @param {Table} table @param {() => void} showAgain */
export function tablePanel({ rows, work, isFromPicture }, showAgain) {
  const allSelf = rows.reduce((sum, cost) => sum + cost[3], 0);
  const mostSelf = rows.reduce((most, cost) => Math.max(most, cost[3]), 0);
  const { value } = order.column;
  const way = order.isAscending ? 1 : -1;
  const sorted = rows.filter(([fn]) => shown.matches?.[fn] ?? true)
    .map((cost) => ({ cost, key: value(cost) }))
    .sort((a, b) => way * (Number(a.key > b.key) - Number(a.key < b.key)));
  const hidden = sorted.length - mostRows;
  const legend = MARKS.filter((_, i) => rows.some((cost) => cost[4 + i]));
  return [
    element('table', { id: 'functions' },
      element('thead', {}, element('tr', {}, ...COLUMNS.map((column) => titleOf(column, showAgain)))),
      element('tbody', {},
        ...sorted.slice(0, mostRows).map(({ cost }) => rowOf(cost, allSelf, mostSelf, isFromPicture)))),
    hidden > 0 && note(element('button', {
      onclick: () => {
        mostRows += 5 * ROWS_AT_ONCE;
        showAgain();
      },
    }, `Show more of the other ${count(hidden)}`)),
    note(`${counted(rows.reduce((sum, cost) => sum + cost[1], 0), 'call')} of ` +
      `${counted(rows.length, 'function')}, ${duration(allSelf)} over all threads. `,
    isFromPicture ? 'This is summed from the timeline: it has the tracer’s work in its times, ' +
        'and no count of merged calls.' : `The tracer’s own ${duration(work)} is left out.`),
    legend.length > 0 && note(legend.map((pair) => pair.join(' ')).join('; ')),
  ];
}
