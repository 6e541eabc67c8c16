// A name has the same colour in every run and every panel.
import { element } from './dom.js';

const HUES = [24, 36, 48, 64, 88, 118, 148, 170, 190, 208, 228, 256, 286, 318];
const MPI_HUES = [348, 356, 4]; // so that waiting stands out in a folded track

export const theme = {
  isDark: false, paper: '', shade: '', line: '', ink: '', faint: '', accent: '', danger: '',
};

/** @type {Map<string, string>} */
const known = new Map();

/** @param {boolean} isDark */
export function setTheme(isDark) {
  document.documentElement.classList.toggle('dark', isDark);
  const style = getComputedStyle(document.documentElement);
  for (const name of /** @type {const} */ (
    ['paper', 'shade', 'line', 'ink', 'faint', 'accent', 'danger'])) {
    theme[name] = style.getPropertyValue(`--${name}`);
  }
  theme.isDark = isDark;
  known.clear();
}

/** @param {string} name */
export function colourOf(name) {
  let colour = known.get(name);
  if (!colour) {
    let hash = 0x811c9dc5;
    for (let i = 0; i < name.length; i++) hash = Math.imul(hash ^ name.charCodeAt(i), 0x01000193);
    hash = (hash ^ hash >>> 15) >>> 0;
    const hues = name.startsWith('MPI_') ? MPI_HUES : HUES;
    const hue = hues[hash % hues.length];
    const tone = (hash >>> 8) % 3;
    // Yellows and greens look lighter than other hues, and purples darker.
    const glare = hue > 45 && hue < 180 ? 7 : hue > 240 && hue < 320 ? -4 : 0;
    const saturation = 68 - 4 * tone - 3 * Math.abs(glare);
    colour = theme.isDark ? `hsl(${hue} ${saturation - 18}% ${33 + 3 * tone - glare}%)`
      : `hsl(${hue} ${saturation}% ${72 + 4 * tone - glare}%)`;
    known.set(name, colour);
  }
  return colour;
}

/** @param {string} name */
export function swatch(name) {
  const made = element('span', { className: 'swatch' });
  made.style.background = colourOf(name);
  return made;
}
