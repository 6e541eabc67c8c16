// A name has the same colour in every run and every panel.
import { element } from './dom.js';

const HUES = [4, 22, 38, 52, 78, 112, 148, 172, 192, 208, 226, 252, 278, 306, 334];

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
    const hue = HUES[hash % HUES.length];
    const tone = (hash >>> 8) % 3;
    // Yellows and greens look lighter than other hues, and purples darker.
    const glare = hue > 45 && hue < 180 ? 7 : hue > 240 && hue < 320 ? -4 : 0;
    const saturation = 68 - 4 * tone - 3 * Math.abs(glare);
    colour = theme.isDark ? `hsl(${hue} ${saturation - 18}% ${37 + 4 * tone - glare}%)`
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
