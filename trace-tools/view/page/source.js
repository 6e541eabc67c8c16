// Asking `instr view`.
import { Picture } from './picture.js';
/** @import { Source } from './types.js' */

/** @param {string} name @param {Record<string, string | number | undefined> | null} question */
async function ask(name, question = {}) {
  const query = new URLSearchParams();
  for (const [key, value] of Object.entries(question ?? {})) {
    if (typeof value === 'string') query.set(key, value);
    else if (value !== undefined) query.set(key, `${Math.max(0, Math.round(value))}`);
  }
  const answer = await fetch(`${name}?${query}`).catch(() => {
    throw new Error('`instr view` no longer answers. Start it again, and open its new address.');
  });
  if (!answer.ok) throw new Error(await answer.text());
  return answer.json();
}

/** @returns {Promise<Source>} */
export async function serverSource() {
  return {
    about: await ask('about'),
    dropped: [],
    picture: async (wanted) => new Picture(await ask('picture', {
      ...wanted,
      tracks: wanted.tracks.map((each) => `${each.track}-${each.firstRow}-${each.rows}`).join('.'),
      nodes: wanted.nodes.join('.'),
    })),
    call: (spot) => ask('call', spot),
    find: (search) => ask('find', search),
    facts: (spot) => ask('facts', spot),
    table: (range) => ask('table', range),
    flame: (range) => ask('flame', range),
    durations: (range, fn) => ask('durations', { ...range, function: fn }),
    traffic: () => ask('traffic'),
    arrows: (range, nodes) => ask('arrows', { ...range, nodes: nodes.join('.') }),
    matrix: (range) => ask('matrix', range),
  };
}

/**
 * Runs `work` one at a time. However often it is asked for meanwhile, it runs once more.
 * @param {() => Promise<void>} work
 */
export function oneAtATime(work) {
  let isRunning = false;
  let isWanted = false;
  return async () => {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    try {
      while (isWanted) {
        isWanted = false;
        await work();
      }
    } finally {
      isRunning = false;
    }
  };
}
