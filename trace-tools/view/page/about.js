// The heading, and the notices on what the trace lacks.
import { crashedNodes, goToCrash } from './details.js';
import { byId, element, link } from './dom.js';
import { count, counted } from './format.js';
import { trace } from './state.js';
/** @import { Child } from './dom.js' */

const MOST_CRASHES = 2;

/** @param {boolean} isGrave @param {string} text @param {Child} [action] */
export function addNotice(isGrave, text, action) {
  const notices = byId('notices');
  if ([...notices.children].some((notice) => notice.firstChild?.textContent === text)) return;
  notices.append(element('p', { className: isGrave ? 'grave' : '' }, text, action));
}

export function showAbout() {
  const { about: { nodes, events, remarks, problems, path }, dropped } = trace.source;
  const title = (nodes[0]?.command || nodes[0]?.program || path).replace(/^\S*\//, '');
  document.title = `${title} – Instr`;
  byId('title').textContent = title;
  byId('subtitle').textContent = [nodes.length > 1 && counted(nodes.length, 'node'),
    counted(trace.tracks.length, 'thread'), counted(events, 'event')].filter(Boolean).join(' · ');

  const crashed = crashedNodes();
  for (const node of crashed.slice(0, MOST_CRASHES)) {
    addNotice(true, `Node ${node.number} ${node.fate}.`,
      link('Go there', () => goToCrash(nodes.indexOf(node))));
  }
  if (crashed.length > MOST_CRASHES) {
    addNotice(true, `${count(crashed.length - MOST_CRASHES)} more, named in red, did not exit either.`);
  }
  for (const problem of problems) addNotice(true, problem);
  if (nodes.some(({ isRunning }) => isRunning)) {
    addNotice(false, 'The program was still running. This is its trace up to when `instr view` began.');
  }
  if (nodes.every(({ isProfile }) => isProfile)) {
    byId('bottom').style.height = '62vh';
    addNotice(false, 'A profile has no times: the timeline, search and ranges have only its last events.');
  }
  for (const remark of [...remarks, ...dropped]) addNotice(false, remark);
}
