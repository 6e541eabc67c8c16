// The tabs under the timeline, each of which sums up the selected range.
import { byId, fill, followDrag, note } from './dom.js';
import { durationsPanel } from './durations.js';
import { flamePanel } from './flame.js';
import { duration, moment } from './format.js';
import { messagesPanel } from './messages.js';
import { oneAtATime } from './source.js';
import { change, state, trace, watch } from './state.js';
import { tablePanel } from './table.js';
/** @import { Child } from './dom.js' */

const panel = byId('panel');
const tabs = /** @type {HTMLElement[]} */ ([...document.querySelectorAll('[role=tab]')]);

/** @type {Record<string, () => Promise<() => Child[]>>} each asks, and gives what shows the answer */
const PANELS = {
  table: () => trace.source.table(state.range).then((table) => () => tablePanel(table, show)),
  flame: () => trace.source.flame(state.range).then((paths) => () => flamePanel(paths)),
  durations: () => trace.source.durations(state.range, state.function)
    .then((durations) => () => durationsPanel(durations)),
  messages: () => trace.source.matrix(state.range).then((matrix) => () => messagesPanel(matrix, show)),
};

/** @type {Map<string, {question: string, contents: () => Child[]}>} each panel's last */
const answers = new Map();

const question = () => JSON.stringify([state.range, state.panel === 'durations' && state.function]);

const fetchAnswer = oneAtATime(async () => {
  const [name, asked] = [state.panel, question()];
  if (answers.get(name)?.question === asked) return;
  answers.set(name, { question: asked, contents: await PANELS[name]() });
  show();
});

function show() {
  if (!tabs.some((tab) => !tab.hidden && tab.dataset.panel === state.panel)) state.panel = 'table';
  for (const tab of tabs) tab.ariaSelected = `${tab.dataset.panel === state.panel}`;
  const { since = 0, until = 0 } = state.range ?? {};
  const precision = (until - since) / 100;
  byId('range').textContent = state.range ? `${duration(until - since)}, from ` +
    `${moment(since, precision, until)} to ${moment(until, precision)}` : 'The whole run';
  byId('clear-range').hidden = !state.range;

  const answer = answers.get(state.panel);
  const isStale = answer?.question !== question();
  panel.ariaBusy = `${isStale}`;
  if (isStale) fetchAnswer();
  if (!answer) fill(panel, [note('Summing up…')]);
  else if (!isStale || panel.dataset.panel !== state.panel) fill(panel, answer.contents());
  panel.dataset.panel = state.panel;
}

/** @param {number} index */
export function choosePanel(index) {
  if (!tabs[index].hidden) tabs[index].click();
}

export function startPanels() {
  tabs[3].hidden = !trace.source.about.hasMessages;
  for (const tab of tabs) tab.onclick = () => change({ panel: tab.dataset.panel });
  byId('clear-range').onclick = () => change({ range: null });
  byId('splitter').onpointerdown = (down) => followDrag(down, ({ clientY }) => {
    const height = Math.min(Math.max(innerHeight - clientY, 28), innerHeight - 180);
    byId('bottom').style.height = `${height}px`;
  });
  watch(['panel', 'range', 'search', 'isDark'], show);
  watch(['function'], () => state.panel !== 'flame' && show());
}
