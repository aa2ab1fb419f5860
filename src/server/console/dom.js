// Builds the page. A string only ever becomes a text node, so no value can pass for markup.

/** @typedef {Node | string | false | undefined | null} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<Omit<HTMLElementTagNameMap[Tag], 'style'>> & {style?: Record<string, string | number>}} properties
 * @param {Child[]} children
 */
export function element(tag, { style = {}, ...properties }, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  for (const [name, value] of Object.entries(style)) made.style.setProperty(name, String(value));
  for (const child of children) if (child) made.append(child);
  return made;
}

/**
 * @param {string} className
 * @param {Child[]} children
 */
export const box = (className, ...children) => element('div', { className }, ...children);

/**
 * @param {string} className
 * @param {Child[]} children
 */
export const span = (className, ...children) => element('span', { className }, ...children);

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
export function find(id, kind) {
  const found = document.getElementById(id);
  if (found instanceof kind) return found;
  throw new Error(`the page has no #${id}`);
}

/**
 * Makes a list of tabs work by mouse and by arrow keys. Gives the function that picks one.
 * @param {HTMLElement} list
 * @param {(value: string) => void} onPick
 */
export function tabs(list, onPick) {
  const buttons = [...list.querySelectorAll('button')];
  /** @param {string} value */
  const pick = (value) => {
    for (const button of buttons) {
      button.ariaSelected = String(button.value === value);
      button.tabIndex = button.value === value ? 0 : -1;
    }
    onPick(value);
  };
  buttons.forEach((button, index) => {
    button.addEventListener('click', () => pick(button.value));
    button.addEventListener('keydown', ({ key }) => {
      if (key !== 'ArrowLeft' && key !== 'ArrowRight') return;
      const next = buttons[(index + (key === 'ArrowRight' ? 1 : buttons.length - 1)) % buttons.length];
      pick(next.value);
      next.focus();
    });
  });
  return pick;
}

/** @param {number} number */
export const figure = (number) => number.toLocaleString('en');

/**
 * @param {number} number
 * @param {string} noun
 */
export const counted = (number, noun) => `${figure(number)} ${noun}${number === 1 ? '' : 's'}`;

/** @param {number} ms */
export const duration = (ms) =>
  ms < 1000 ? `${ms.toFixed(ms < 1 ? 2 : ms < 10 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(1)} s`;
