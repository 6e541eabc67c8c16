// Building the page. Strings only ever become text nodes, so no name is taken for markup.

/** @typedef {Node | string | false | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Child[]} children
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  fill(made, children);
  return made;
}

/** @param {Element} parent @param {Child[]} children */
export function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) if (child) parent.append(child);
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
export const canvasById = (id) => /** @type {HTMLCanvasElement} */ (byId(id));

/** @param {Child} text @param {() => void} onclick */
export const link = (text, onclick) => element('button', { className: 'link', onclick }, text);
/** @param {string} text */
export const faint = (text) => element('span', { className: 'faint' }, text);
/** @param {Child[]} children */
export const note = (...children) => element('p', { className: 'note' }, ...children);

/** @param {[title: string, className: string][]} columns @param {HTMLElement[]} rows */
export function plainTable(columns, rows) {
  const titles = columns.map(([title, className]) => element('th', { className }, title));
  return element('table', {}, element('thead', {}, element('tr', {}, ...titles)),
    element('tbody', {}, ...rows));
}

/** @param {string} text */
export const numberCell = (text) => element('td', { className: 'number' }, text);

/**
 * Clears the canvas, and gives it as many pixels as the screen has for it.
 * @param {HTMLCanvasElement} canvas
 */
export function freshContext(canvas) {
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = '11px system-ui, sans-serif';
  context.textBaseline = 'middle';
  return context;
}

/** @param {MouseEvent} at @param {string} title @param {string[]} lines */
export function showTooltip(at, title, ...lines) {
  const tooltip = byId('tooltip');
  fill(tooltip, [element('b', {}, title),
    ...lines.map((line) => element('div', { className: 'faint' }, line))]);
  tooltip.hidden = false;
  tooltip.style.left = '0';
  const above = at.clientY + tooltip.offsetHeight + 20 > innerHeight;
  tooltip.style.left = `${Math.min(at.clientX + 14, innerWidth - tooltip.offsetWidth - 8)}px`;
  tooltip.style.top = `${at.clientY + (above ? -tooltip.offsetHeight - 8 : 16)}px`;
}

export function hideTooltip() {
  byId('tooltip').hidden = true;
}

/**
 * Follows a drag that begins with this event. `end` learns whether the pointer has really moved.
 * @param {PointerEvent} down
 * @param {(event: PointerEvent) => void} move
 * @param {(hasMoved: boolean) => void} [end]
 */
export function followDrag(down, move, end) {
  const target = /** @type {HTMLElement} */ (down.currentTarget);
  const listening = new AbortController();
  let hasMoved = false;
  target.setPointerCapture(down.pointerId);
  target.addEventListener('pointermove', (event) => {
    hasMoved ||= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > 3;
    if (hasMoved) move(event);
  }, { signal: listening.signal });
  target.addEventListener('lostpointercapture', () => {
    listening.abort();
    end?.(hasMoved);
  }, { signal: listening.signal });
}
