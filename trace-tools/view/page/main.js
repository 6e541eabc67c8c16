import { addNotice, showAbout } from './about.js';
import { setTheme } from './colours.js';
import { startDetails } from './details.js';
import { byId } from './dom.js';
import { embeddedSource } from './embedded.js';
import { startGestures, zoomAtPointer } from './gestures.js';
import { isOpenByDefault } from './layout.js';
import { startOverview } from './overview.js';
import { choosePanel, startPanels } from './panels.js';
import { findNext, startSearch } from './search.js';
import { serverSource } from './source.js';
import {
  change, loadFromAddress, rangeBetween, setView, state, trace, viewLength, watch, zoomTo,
} from './state.js';
import { redraw, shown, startArrows, startTimeline } from './timeline.js';

/** @param {number} share of the screen */
const moveBy = (share) => setView(state.view.since + share * viewLength(), viewLength());
/** @param {number} pixels */
const scrollBy = (pixels) => change({ scroll: Math.max(0, state.scroll + pixels) });
const chosenTime = () => state.call && { since: state.call.start, until: state.call.end };
const showAll = () => setView(0, Infinity);
const foldAll = () => change({ folding: isOpenByDefault() ? 'folded' : 'open', toggled: new Set() });
const switchTheme = () => change({ isDark: !state.isDark });
const showHelp = () => /** @type {HTMLDialogElement} */ (byId('help')).showModal();

/** @type {Record<string, () => void>} */
const KEYS = {
  w: () => zoomAtPointer(0.75),
  s: () => zoomAtPointer(1 / 0.75),
  a: () => moveBy(-0.1),
  d: () => moveBy(0.1),
  arrowleft: () => moveBy(-0.1),
  arrowright: () => moveBy(0.1),
  arrowup: () => scrollBy(-54),
  arrowdown: () => scrollBy(54),
  pageup: () => scrollBy(-byId('tracks').clientHeight),
  pagedown: () => scrollBy(byId('tracks').clientHeight),
  f: () => {
    const chosen = chosenTime() ?? state.range;
    if (chosen) zoomTo(chosen.since, chosen.until);
  },
  r: () => {
    const { since, until } = chosenTime() ?? state.view;
    change({ range: rangeBetween(since, until) });
  },
  n: () => findNext(false),
  p: () => findNext(true),
  m: () => {
    shown.hidesArrows = !shown.hidesArrows;
    redraw();
  },
  c: foldAll,
  t: switchTheme,
  0: showAll,
  1: () => choosePanel(0),
  2: () => choosePanel(1),
  3: () => choosePanel(2),
  4: () => choosePanel(3),
  '/': () => byId('search').focus(),
  '?': showHelp,
  escape: () => change({ call: null, range: null, search: '' }),
};

/** @param {KeyboardEvent} event */
function pressKey(event) {
  const key = event.key.toLowerCase();
  const isForOthers = event.ctrlKey || event.metaKey || event.altKey ||
    event.target instanceof HTMLInputElement || byId('help').hasAttribute('open');
  if (isForOthers || !Object.hasOwn(KEYS, key)) return;
  event.preventDefault();
  KEYS[key]();
}

async function start() {
  const darkness = matchMedia('(prefers-color-scheme: dark)');
  setTheme(state.isDark = darkness.matches);
  darkness.onchange = () => change({ isDark: darkness.matches });
  watch(['isDark'], () => setTheme(state.isDark));

  trace.source = await (byId('about-data') ? embeddedSource() : serverSource());
  trace.tracks = trace.source.about.nodes
    .flatMap((node, nodeIndex) => node.threads.map((thread) => ({ node, nodeIndex, thread })))
    .map((track, index) => ({ ...track, index }));
  showAbout();
  startSearch();
  startTimeline();
  startGestures();
  startPanels();
  startDetails();

  watch(['folding'], () => { byId('fold-all').textContent = isOpenByDefault() ? 'Fold' : 'Unfold'; });
  byId('show-all').onclick = showAll;
  byId('fold-all').onclick = foldAll;
  byId('theme').onclick = switchTheme;
  byId('show-help').onclick = showHelp;
  addEventListener('keydown', pressKey);
  addEventListener('hashchange', loadFromAddress);
  await Promise.all([loadFromAddress(), startOverview(), startArrows()]);
}

addEventListener('unhandledrejection', ({ reason }) => addNotice(true, reason.message));
start();
