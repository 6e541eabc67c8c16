// Finding calls by their function's name.
import { byId } from './dom.js';
import { counted } from './format.js';
import { change, state, trace, watch } from './state.js';
import { goTo, shown } from './timeline.js';

const input = /** @type {HTMLInputElement} */ (byId('search'));
const status = byId('search-status');
let finding = Promise.resolve();

/** @param {boolean} isBackwards @param {number | undefined} fn */
async function find(isBackwards, fn) {
  const { call, view, search } = state;
  fn ??= search ? undefined : call?.function ?? state.function;
  if (fn === undefined && !search) return input.focus();
  const wanted = { backwards: Number(isBackwards), function: fn, text: search };
  const { since, until } = trace.source.about;
  /** @param {Omit<import('./types.js').Search, 'backwards'>} from */
  const findFrom = async (from) => {
    const found = await trace.source.find({ ...wanted, ...from });
    return found && found.start <= until && found.end >= since ? found : null;
  };
  const isOnScreen = call && call.end >= view.since && call.start <= view.until;
  const found = await findFrom(isOnScreen ? { since: call.start, track: call.track, row: call.row }
    : { since: isBackwards ? view.until : view.since });
  const wrapped = found ?? await findFrom({ since: isBackwards ? until : since });
  if (wrapped) goTo(wrapped);
  if (found) showMatches();
  else status.textContent = wrapped ? `From the ${isBackwards ? 'end' : 'start'} again` : 'No call';
  return undefined;
}

/**
 * With no search and no function, it goes by the chosen call. Each step starts where the last ends.
 * @param {boolean} isBackwards @param {number} [fn]
 */
export function findNext(isBackwards, fn) {
  const step = () => find(isBackwards, fn);
  finding = finding.then(step, step);
}

function showMatches() {
  const text = state.search.toLowerCase();
  input.value = state.search;
  shown.matches = text ? trace.source.about.functions
    .map(([name], fn) => fn > 0 && name.toLowerCase().includes(text)) : null;
  status.textContent = shown.matches && counted(shown.matches.filter(Boolean).length, 'name');
}

export function startSearch() {
  watch(['search'], showMatches);
  input.oninput = () => change({ search: input.value });
  input.onkeydown = ({ key, shiftKey }) => {
    if (key === 'Enter') findNext(shiftKey);
    if (key === 'Escape') input.blur();
  };
  byId('search-form').onsubmit = (event) => event.preventDefault();
  byId('next').onclick = () => findNext(false);
  byId('previous').onclick = () => findNext(true);
}
